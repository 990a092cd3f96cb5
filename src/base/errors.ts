// Every failure that a caller sees is a `ToolError`. Its `ErrorCode` decides the exit status.
import {inline} from './wording.ts'

const EXIT_STATUS = {
  not_found: 1,
  already_exists: 1,
  no_match: 1,
  ambiguous: 1,
  conflict: 1,
  unsaved_buffer: 1,
  binary_file: 1,
  too_large: 1,
  timeout: 1,
  cancelled: 1,
  not_a_repository: 1,
  missing_dependency: 1,
  emacs_unavailable: 1,
  not_ready: 1,
  http_error: 1,
  failed: 1,
  internal: 1,
  invalid_input: 2,
  unknown_tool: 2,
  outside_roots: 3,
  denied: 3,
  approval_required: 4,
} as const

export type ErrorCode = keyof typeof EXIT_STATUS

export const exitStatusOf = (code: ErrorCode): number => EXIT_STATUS[code]

/** A failure that the caller can act on. The hint is required: an error always says how to mend the call. */
export class ToolError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message)
  }
}

export const isToolError = (error: unknown, code: ErrorCode): error is ToolError =>
  error instanceof ToolError && error.code === code

/** The name of a system call's failure, such as `ENOENT`. */
export const systemCode = (error: unknown): string | undefined =>
  error instanceof Error && 'syscall' in error && 'code' in error ? String(error.code) : undefined

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** `place` says whose disk it is, where the path alone would not. */
export function fullDisk(code: 'ENOSPC' | 'EDQUOT', path: string, place = inline(path)): ToolError {
  const state = code === 'ENOSPC' ? 'is full' : "is over this user's quota"
  const hint = 'Ask the user to free space there, then repeat the call.'
  return new ToolError('failed', `The disk that holds ${place} ${state} (${code})`, hint, {path, system_code: code})
}

/** Undefined unless the error says that a disk takes no more writes. */
export function diskError(error: unknown, path: string, place = inline(path)): ToolError | undefined {
  const code = systemCode(error)
  if (code === 'ENOSPC' || code === 'EDQUOT') return fullDisk(code, path, place)
  if (code !== 'EROFS') return undefined
  const message = `The file system that holds ${place} is read-only (${code})`
  return new ToolError('failed', message, 'Tell the user.', {path, system_code: code})
}

export function toToolError(error: unknown): ToolError {
  if (error instanceof ToolError) return error
  const path = error instanceof Error && 'path' in error ? String(error.path) : undefined
  const ofDisk = path === undefined ? undefined : diskError(error, path)
  if (ofDisk) return ofDisk
  const message = messageOf(error)
  switch (systemCode(error)) {
    case undefined:
      return new ToolError('internal', message, 'This is a bug in gtools. Please report it, with the call.', {
        stack: error instanceof Error ? error.stack : undefined,
      })
    case 'ENOENT':
    case 'ENOTDIR':
      return new ToolError('not_found', message, 'Check the path with list_directory.')
    case 'EACCES':
    case 'EPERM':
      return new ToolError('denied', message, 'The system does not let this user do that. Tell the user.')
    case 'ENAMETOOLONG':
      return new ToolError('invalid_input', 'The path is longer than the system allows', 'Pass a shorter one.')
    default:
      return new ToolError('failed', message, 'The system refused. Tell the user if it does so again.')
  }
}
