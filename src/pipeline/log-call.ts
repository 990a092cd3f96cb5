import type {LoggedCall} from '../../types/extension.d.ts'
import type {MadeChange} from '../base/answer.ts'
import type {Reply} from '../base/envelope.ts'
import {type ErrorCode, toToolError} from '../base/errors.ts'
import {textView} from '../base/text-view.ts'
import type {Config} from '../services/config/config-schema.ts'
import {loggedArguments, redacted} from '../services/transcript/redact.ts'
import {appendRecord, questionOf, TRANSCRIPT_VERSION} from '../services/transcript/store.ts'
import type {ToolCall} from './call.ts'
import type {Tool} from './tool.ts'

/** One pass through the pipeline, with as much as it came to know. */
export interface Attempt {
  id: string
  startedAt: number
  reply: Reply
  given?: Record<string, unknown>
  config?: Config
  /** These stand even where a middleware has turned the reply into an error. */
  changes: MadeChange[]
}

/** The messages of any other error may quote a file, an argument or a program. */
const PLAIN_ERRORS: ErrorCode[] = [
  'outside_roots',
  'not_found',
  'already_exists',
  'unsaved_buffer',
  'binary_file',
  'too_large',
  'timeout',
  'cancelled',
  'missing_dependency',
  'denied',
]

/** Returns the reply, with a warning if the log could not be written. A config that did not load may have turned it off. */
export function logCall(
  tool: Tool,
  {id, startedAt, reply, given = {}, config, changes}: Attempt,
  {options, surroundings, ancestors}: ToolCall,
  isRefused: boolean,
): Reply {
  const {conversation, workingDirectory, env, folders} = surroundings
  const {approve, approvedSteps, yes} = options
  if (conversation === null || !config || config.transcript?.enabled === false) return reply
  const {envelope} = reply
  const {error} = envelope
  const isAsking = error?.code === 'approval_required'
  // Its parent asks in its place.
  if (isAsking && ancestors) return reply
  const isApproved = approve !== undefined || approvedSteps.length > 0 || yes
  const isDenied = error?.code === 'denied' || error?.code === 'outside_roots'
  const summary = isAsking
    ? String(error.details.title)
    : error && !PLAIN_ERRORS.includes(error.code)
      ? `error ${error.code}`
      : envelope.summary
  try {
    appendRecord(folders, conversation, {
      version: TRANSCRIPT_VERSION,
      id,
      parent: ancestors?.at(-1) ?? null,
      conversation,
      time: new Date(startedAt).toISOString(),
      cwd: workingDirectory,
      tool: tool.name,
      category: tool.category,
      tags: tool.tags,
      effect: tool.effect,
      arguments: loggedArguments(tool.parameters, given),
      summary: redacted(summary),
      decision: isRefused ? 'refused' : isAsking ? 'asked' : isDenied ? 'denied' : isApproved ? 'approved' : 'allowed',
      error: error?.code ?? null,
      outcome: reply.outcome,
      bare_summary: reply.hasBareSummary,
      duration_ms: Date.now() - startedAt,
      size: Buffer.byteLength(textView(reply)),
      change_id: changes.at(-1)?.id ?? null,
      question: ancestors
        ? null
        : questionOf(isAsking ? String(error.details.token) : (approvedSteps.at(-1) ?? approve), env),
    } satisfies LoggedCall)
    return reply
  } catch (cause) {
    return {
      ...reply,
      envelope: {
        ...envelope,
        warnings: [...envelope.warnings, `The transcript could not be written: ${toToolError(cause).message}`],
      },
    }
  }
}
