import type {Answer} from './answer.ts'
import {type ErrorCode, exitStatusOf, toToolError} from './errors.ts'
import {clip, oneLine} from './wording.ts'

export interface ListedAttachment {
  path: string
  media_type: string
}

/** What every call prints. Scripts depend on its first nine keys: see docs/envelope.md. */
export interface Envelope {
  version: 1
  ok: boolean
  tool: string
  summary: string
  data: object | null
  truncated: boolean
  next: Record<string, unknown> | null
  warnings: string[]
  error: {code: ErrorCode; message: string; hint: string; details: Record<string, unknown>} | null
  /** Only if there are any. */
  attachments?: ListedAttachment[]
}

/** An envelope, with all else that a front end or the transcript needs to know of the call. */
export interface Reply extends Required<Pick<Answer, 'content' | 'outcome' | 'changes'>> {
  envelope: Envelope
  hasBareSummary?: boolean
}

export function success(tool: string, answer: Answer, given: Record<string, unknown>, warnings: string[]): Reply {
  const next = answer.resume ? {...given, ...answer.resume} : null
  const attachments = (answer.attachments ?? []).map(({path, mediaType}) => ({path, media_type: mediaType}))
  return {
    content: answer.content,
    outcome: answer.outcome ?? 'done',
    changes: answer.changes ?? [],
    hasBareSummary: answer.hasBareSummary,
    envelope: {
      version: 1,
      ok: true,
      tool,
      summary: oneLine(answer.summary),
      data: answer.data,
      truncated: next !== null || answer.truncated === true,
      next,
      warnings: [...warnings, ...(answer.warnings ?? [])],
      error: null,
      ...(attachments.length > 0 && {attachments}),
    },
  }
}

export function failure(tool: string, cause: unknown, warnings: string[] = []): Reply {
  const {code, message: fullMessage, hint, details} = toToolError(cause)
  const message = clip(oneLine(fullMessage), 1000)
  return {
    content: code === 'approval_required' ? String(details.preview) : '',
    outcome: 'failed',
    changes: [],
    envelope: {
      version: 1,
      ok: false,
      tool,
      summary: `error ${code}: ${message}`,
      data: null,
      truncated: false,
      next: null,
      warnings: [
        ...warnings,
        ...(code === 'approval_required' && Array.isArray(details.warnings) ? details.warnings : []),
      ],
      error: {code, message, hint, details},
    },
  }
}

export const exitStatus = ({error}: Envelope): number => (error ? exitStatusOf(error.code) : 0)
