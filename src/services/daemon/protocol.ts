// The daemon's end of a connection. exchange.ts is the call's end, and messages.ts has what both agree on.
import type {Socket} from 'node:net'
import {
  createMessageConnection,
  type MessageConnection,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-jsonrpc/node'
import {toToolError} from '../../base/errors.ts'
import {TOOL_ERROR, type ToolErrorData} from './messages.ts'

export function encodeError(error: unknown): ResponseError<ToolErrorData> {
  const {code, message, hint, details} = toToolError(error)
  return new ResponseError(TOOL_ERROR, message, {code, hint, details})
}

/** When the socket closes, the connection is disposed of. */
export function connectionOver(socket: Socket): MessageConnection {
  const reader = new SocketMessageReader(socket)
  // After half a message, this timer would be set again for ever.
  reader.partialMessageTimeout = 0
  const connection = createMessageConnection(reader, new SocketMessageWriter(socket))
  connection.onClose(() => connection.dispose())
  return connection
}
