// The daemon's side of the socket, and the rules for when the daemon ends.
import {once, setMaxListeners} from 'node:events'
import {rmSync, statSync} from 'node:fs'
import {createServer, type Socket} from 'node:net'
import {type CancellationToken, ErrorCodes, ResponseError} from 'vscode-jsonrpc/node'
import {ToolError} from '../../base/errors.ts'
import {type DaemonRequest, OUTDATED_BUILD, STOP, type StoppedDaemon} from '../../services/daemon/messages.ts'
import {connectionOver, encodeError} from '../../services/daemon/protocol.ts'
import type {OperationHandler, Resident} from '../../services/daemon/resident.ts'

const IDLE_CHECK_MS = 1000

/** A new daemon holds nothing, so it waits this long for the call that started it. */
const FIRST_CALL_MS = 30_000

export interface DaemonOptions {
  socketPath: string
  build: string
  residents: Resident[]
  onEnd(): void
}

export class Daemon {
  readonly #handlers: Map<string, OperationHandler>
  readonly #callers = new Set<Socket>()
  #socketInode: number | undefined
  #idleCheck: NodeJS.Timeout | undefined
  #awaitsFirstCallUntil = Date.now() + FIRST_CALL_MS
  #hasEnded = false

  constructor(private readonly options: DaemonOptions) {
    const handlers = options.residents.flatMap((resident) => resident.handlers)
    this.#handlers = new Map(handlers.map((handler) => [handler.method, handler]))
  }

  async listen(): Promise<void> {
    const {socketPath} = this.options
    // The server is never closed, as that would remove the socket's name even if a successor has taken it.
    const server = createServer((socket) => this.#serve(socket)).unref()
    await once(server.listen(socketPath), 'listening')
    this.#socketInode = statSync(socketPath).ino
    this.#idleCheck = setInterval(() => this.#retireIdle(), IDLE_CHECK_MS)
  }

  end(): void {
    if (this.#hasEnded) return
    this.#hasEnded = true
    clearInterval(this.#idleCheck)
    this.#releaseSocket()
    for (const socket of this.#callers) socket.destroy()
    for (const resident of this.options.residents) resident.end()
    this.options.onEnd()
  }

  #serve(socket: Socket): void {
    const connection = connectionOver(socket)
    const hangUp = new AbortController()
    this.#callers.add(socket)
    socket.on('close', () => {
      hangUp.abort()
      this.#callers.delete(socket)
      this.#endIfUnwanted()
    })
    connection.onRequest(STOP.method, () => this.#stopWhenClosed(socket))
    connection.onRequest((method, request, token) =>
      this.#answer(method, request as DaemonRequest, softDeadlineOf(token, hangUp.signal)),
    )
    connection.listen()
  }

  async #answer(method: string, {build, params}: DaemonRequest, softDeadline: AbortSignal): Promise<unknown> {
    if (build !== null && build !== this.options.build) {
      // It finishes what it is doing for others, and then ends as any daemon without a socket does.
      this.#releaseSocket()
      throw new ResponseError(OUTDATED_BUILD, 'The daemon is of another build')
    }
    if (build !== null) this.#awaitsFirstCallUntil = 0
    const handler = this.#handlers.get(method)
    if (!handler) throw new ResponseError(ErrorCodes.MethodNotFound, `The daemon has no operation ${method}`)
    try {
      return await handler.run(params, softDeadline)
    } catch (error) {
      throw encodeError(error)
    }
  }

  /** The caller closes the socket when it has the answer, which an earlier end could cut off. */
  #stopWhenClosed(socket: Socket): StoppedDaemon {
    this.#releaseSocket()
    socket.on('close', () => this.end())
    const processes = this.options.residents.map((resident) => [resident.name, resident.processes()])
    return {pid: process.pid, processes: Object.fromEntries(processes)}
  }

  #retireIdle(): void {
    for (const resident of this.options.residents) resident.retireIdle()
    this.#endIfUnwanted()
  }

  #endIfUnwanted(): void {
    if (this.#callers.size > 0) return
    const isEmpty = this.options.residents.every((resident) => resident.isEmpty())
    if (!this.#ownsSocket() || (isEmpty && Date.now() >= this.#awaitsFirstCallUntil)) this.end()
  }

  /** A successor may have taken the socket's name. */
  #ownsSocket(): boolean {
    const entry = statSync(this.options.socketPath, {throwIfNoEntry: false})
    return entry !== undefined && entry.ino === this.#socketInode
  }

  #releaseSocket(): void {
    if (this.#ownsSocket()) rmSync(this.options.socketPath, {force: true})
  }
}

/** A caller cancels its request to get an answer with what there is. One that hangs up has cancelled it too. */
function softDeadlineOf(token: CancellationToken, hangUp: AbortSignal): AbortSignal {
  const softDeadline = new AbortController()
  setMaxListeners(0, softDeadline.signal)
  const abort = (): void =>
    softDeadline.abort(new ToolError('not_ready', 'The daemon had no answer in time', 'Try again shortly.'))
  if (token.isCancellationRequested) abort()
  token.onCancellationRequested(abort)
  hangUp.addEventListener('abort', abort)
  return softDeadline.signal
}
