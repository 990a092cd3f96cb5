// What a call and the daemon agree on. A call opens a connection to the socket, sends one JSON-RPC request, and closes
// the connection when it has the answer. Daemons of other builds listen on the same socket, so a change of anything in
// this file needs a new name for the socket.
import type {ErrorCode} from '../../base/errors.ts'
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
export const TOOL_ERROR = 1
export const OUTDATED_BUILD = 2

export interface ToolErrorData {
  code: ErrorCode
  hint: string
  details: Record<string, unknown>
}
