// Every message between gtools and an Emacs is one line of JSON, whichever route it takes. A request is answered by any
// number of progress reports, and then by one response. The side of Emacs is in lisp/gtools-framing.el.
import {type ErrorCode, ToolError} from '../../base/errors.ts'
import {toJson} from '../../base/json.ts'
import {splitRecords} from '../../base/process/records.ts'
import type {EmacsOperationName, EmacsProgress, EmacsResult} from './operations.ts'

export type EmacsResponse<Name extends EmacsOperationName> =
  {result: EmacsResult<Name>} | {error: {code: ErrorCode; message: string; hint: string}}

/** `ready` is an empty line, with which the bridge says that it has picked up the request. */
type EmacsMessage<Name extends EmacsOperationName> =
  {ready: true} | {progress: EmacsProgress<Name>} | EmacsResponse<Name>

const MESSAGE_START = /^\{"(progress|result|error)":/

export const encodeRequest = (operation: EmacsOperationName, parameters: object = {}): string =>
  `${toJson({operation, ...parameters})}\n`

/** Any other line is passed over: code in a batch Emacs may print too, and an Emacs may die in the middle of a line. */
export async function* readMessages<Name extends EmacsOperationName>(
  text: AsyncIterable<string>,
): AsyncGenerator<EmacsMessage<Name>> {
  for await (const lines of splitRecords(text, '\n', Number.POSITIVE_INFINITY)) {
    for (const line of lines) {
      const message = parseMessage<Name>(line)
      if (message) yield message
    }
  }
}

function parseMessage<Name extends EmacsOperationName>(line: string): EmacsMessage<Name> | undefined {
  if (line === '') return {ready: true}
  try {
    return MESSAGE_START.test(line) ? JSON.parse(line) : undefined
  } catch {
    return undefined
  }
}

export function unwrapResponse<Name extends EmacsOperationName>(response: EmacsResponse<Name>): EmacsResult<Name> {
  if ('result' in response) return response.result
  throw new ToolError(response.error.code, response.error.message, response.error.hint)
}
