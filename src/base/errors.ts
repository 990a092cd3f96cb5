// Every failure that a caller sees is a `ToolError`. Its `ErrorCode` decides the exit status.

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

export function toToolError(error: unknown): ToolError {
  if (error instanceof ToolError) return error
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
