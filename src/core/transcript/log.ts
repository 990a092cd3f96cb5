import type {LoggedCall} from '../../../types/extension.d.ts'
import type {Reply} from '../envelope.ts'
import {type ErrorCode, toToolError} from '../errors.ts'
import type {Call} from '../pipeline/call.ts'
import type {Attempt} from '../pipeline/run-tool.ts'
import {textView} from '../text-view.ts'
import type {Tool} from '../tool.ts'
import {loggedArguments, redacted} from './redact.ts'
import {appendRecord, TRANSCRIPT_VERSION} from './store.ts'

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

/** Ties a call that asked to its outcome. A client that asks anew with another token names the call itself. */
export const questionOf = (token: string | undefined): string | null =>
  process.env.GTOOLS_CALL ?? token?.split('.').at(-1)?.slice(0, 12) ?? null

/** Returns the reply, with a warning if the log could not be written. A config that did not load may have turned it off. */
export function logCall(
  tool: Tool,
  {id, startedAt, reply, given = {}, config, changeId}: Attempt,
  {options, ancestors}: Call,
  isRefused: boolean,
): Reply {
  const {conversation, approve, approvedSteps, yes} = options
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
    appendRecord(conversation, {
      version: TRANSCRIPT_VERSION,
      id,
      parent: ancestors?.at(-1) ?? null,
      conversation,
      time: new Date(startedAt).toISOString(),
      cwd: process.cwd(),
      tool: tool.name,
      category: tool.category,
      tags: tool.tags,
      effect: tool.effect,
      arguments: loggedArguments(tool.parameters, given),
      summary: redacted(summary),
      decision: isRefused ? 'refused' : isAsking ? 'asked' : isDenied ? 'denied' : isApproved ? 'approved' : 'allowed',
      error: error?.code ?? null,
      duration_ms: Date.now() - startedAt,
      size: Buffer.byteLength(textView(reply)),
      change_id: changeId,
      question: ancestors
        ? null
        : questionOf(isAsking ? String(error.details.token) : (approvedSteps.at(-1) ?? approve)),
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
