import type {LoggedCall} from '../../types/extension.d.ts'
import type {MadeChange} from '../base/answer.ts'
import type {Envelope, Reply} from '../base/envelope.ts'
import {type ErrorCode, toToolError} from '../base/errors.ts'
import {textView} from '../base/text-view.ts'
import type {Question} from '../services/access/approval.ts'
import type {Config} from '../services/config/config.ts'
import type {Options} from '../services/config/options.ts'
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

/** Returns the reply, with a warning if the log could not be written. */
export function logCall(tool: Tool, attempt: Attempt, call: ToolCall, isRefused: boolean): Reply {
  const {id, startedAt, reply, given = {}, config, changes} = attempt
  const {options, surroundings, ancestors} = call
  const {conversation, workingDirectory, env, folders} = surroundings
  // A config that did not load may have turned the transcript off.
  if (conversation === null || !config || config.transcript?.enabled === false) return reply
  const {envelope} = reply
  const question = envelope.error?.code === 'approval_required' ? (envelope.error.details as Question) : undefined
  // Its parent asks in its place.
  if (question && ancestors) return reply
  const token = question?.token ?? options.approvedSteps.at(-1) ?? options.approve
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
      summary: redacted(question?.title ?? summaryToLog(envelope)),
      decision: isRefused ? 'refused' : decisionOf(envelope, options),
      error: envelope.error?.code ?? null,
      outcome: reply.outcome === 'failed' ? 'failed' : 'done',
      bare_summary: reply.hasBareSummary,
      duration_ms: Date.now() - startedAt,
      size: Buffer.byteLength(textView(reply)),
      change_id: changes.at(-1)?.id ?? null,
      question: ancestors ? null : questionOf(token, env),
    } satisfies LoggedCall)
    return reply
  } catch (cause) {
    const warning = `The transcript could not be written: ${toToolError(cause).message}`
    return {...reply, envelope: {...envelope, warnings: [...envelope.warnings, warning]}}
  }
}

const summaryToLog = ({summary, error}: Envelope): string =>
  error && !PLAIN_ERRORS.includes(error.code) ? `error ${error.code}` : summary

function decisionOf({error}: Envelope, {approve, approvedSteps, yes}: Options): LoggedCall['decision'] {
  if (error?.code === 'approval_required') return 'asked'
  if (error?.code === 'denied' || error?.code === 'outside_roots') return 'denied'
  return approve !== undefined || approvedSteps.length > 0 || yes ? 'approved' : 'allowed'
}
