import {type ErrorCode, exitStatusOf, toToolError} from './errors.ts'
import type {Answer} from './tool.ts'
import {clip} from './wording.ts'

/** What every call prints. Scripts depend on these nine keys: see docs/envelope.md. */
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
}

/** An envelope, with its data as a model or a person reads it. */
export interface Reply {
  envelope: Envelope
  content: string
}

export const oneLine = (text: string): string => text.replace(/\s*[\r\n]\s*/g, ' ')

export function success(tool: string, answer: Answer, given: Record<string, unknown>, warnings: string[]): Reply {
  const next = answer.resume ? {...given, ...answer.resume} : null
  return {
    content: answer.content,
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
    },
  }
}

export function failure(tool: string, cause: unknown, warnings: string[] = []): Reply {
  const {code, message: fullMessage, hint, details} = toToolError(cause)
  const message = clip(oneLine(fullMessage), 1000)
  return {
    content: code === 'approval_required' ? String(details.preview) : '',
    envelope: {
      version: 1,
      ok: false,
      tool,
      summary: `error ${code}: ${message}`,
      data: null,
      truncated: false,
      next: null,
      warnings,
      error: {code, message, hint, details},
    },
  }
}

export const exitStatus = ({error}: Envelope): number => (error ? exitStatusOf(error.code) : 0)
