// The failures that the daemon's side tells apart from any other.
import {isToolError, ToolError} from '../../../base/errors.ts'
import type {ServerInProject} from '../protocol/operations.ts'

/** The server has ended, or must, and a new one may do better. */
export class ServerGone extends ToolError {
  constructor(message: string) {
    super('failed', message, 'Try once more. language_server_status shows its errors.')
  }
}

/** The server runs a project's code, and the user has not allowed that yet. It ends the whole question. */
export class UntrustedServer extends Error {
  constructor(readonly untrusted: ServerInProject) {
    super(`${untrusted.server} is not trusted in ${untrusted.root}`)
  }
}

/** Whether a running server has answered a request with an error. */
export const isRefusal = (error: unknown): error is ToolError =>
  isToolError(error, 'failed') && !(error instanceof ServerGone)

/** A `catch` handler, for a request that some servers refuse where others answer "nothing". */
export const ifRefusedReturn =
  <Value>(nothing: Value) =>
  (error: unknown): Value => {
    if (isRefusal(error)) return nothing
    throw error
  }
