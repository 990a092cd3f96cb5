// What a call and the daemon agree on. A call opens a connection to the socket, sends one JSON-RPC request, and closes
// the connection when it has the answer. Daemons of other builds listen on the same socket, so a change of anything in
// this file needs a new name for the socket.
import type {Socket} from 'node:net'
import {
  createMessageConnection,
  type MessageConnection,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-jsonrpc/node'
import {type ErrorCode, ToolError, toToolError} from '../../base/errors.ts'
import {defineOperation} from './resident.ts'

/** The parameters of every request. */
export interface DaemonRequest {
  /** A daemon of another build makes way for a new one. With null, any daemon answers. */
  build: string | null
  params: unknown
}

export interface StoppedDaemon {
  pid: number
  /** By the name of the resident that ran them. */
  processes: Record<string, number[]>
}

/** The daemon ends when the connection that asked for this is closed. */
export const STOP = defineOperation<null, StoppedDaemon>('daemon/stop')

/** The codes of the daemon's own JSON-RPC errors. */
const TOOL_ERROR = 1
export const OUTDATED_BUILD = 2

interface ToolErrorData {
  code: ErrorCode
  hint: string
  details: Record<string, unknown>
}

export function encodeError(error: unknown): ResponseError<ToolErrorData> {
  const {code, message, hint, details} = toToolError(error)
  return new ResponseError(TOOL_ERROR, message, {code, hint, details})
}

/** Undefined for an error that no operation threw. */
export function decodeError({code, message, data}: ResponseError<ToolErrorData>): ToolError | undefined {
  return code === TOOL_ERROR && data ? new ToolError(data.code, message, data.hint, data.details) : undefined
}

/** When the socket closes, the connection is disposed of, which rejects a request that is still unanswered. */
export function connectionOver(socket: Socket): MessageConnection {
  const reader = new SocketMessageReader(socket)
  // After half a message, this timer would be set again for ever.
  reader.partialMessageTimeout = 0
  const connection = createMessageConnection(reader, new SocketMessageWriter(socket))
  connection.onClose(() => connection.dispose())
  return connection
}
