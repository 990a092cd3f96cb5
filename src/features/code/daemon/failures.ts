import {isToolError, ToolError} from '../../../base/errors.ts'

/** The server has ended, or must, and a new one may do better. */
export class ServerGone extends ToolError {
  constructor(message: string) {
    super('failed', message, 'Try once more. language_server_status shows its errors.')
  }
}

/** For a question that some servers answer with an error where others answer "nothing". */
export const unlessRefused =
  <Value>(nothing: Value) =>
  (error: unknown): Value => {
    if (error instanceof ServerGone || !isToolError(error, 'failed')) throw error
    return nothing
  }
