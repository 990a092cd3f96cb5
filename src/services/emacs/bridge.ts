// The client of `gtools-bridge-mode`. The protocol is described in lisp/gtools-bridge.el.
import {readdirSync, statSync} from 'node:fs'
import {join} from 'node:path'
import type {Warn} from '../../base/answer.ts'
import {type ErrorCode, isToolError, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {isPrivateFolder, socketFolders} from '../../base/folders.ts'
import {toJson} from '../../base/json.ts'
import {isRunning} from '../../base/process/liveness.ts'

/** How long Emacs has to pick up a request. With start-up, a call that needs it in vain ends within two seconds. */
const PATIENCE_MS = {needed: 1500, optional: 100}

const TURN_IT_ON = 'Ask the user to run M-x gtools-bridge-mode in Emacs.'

export type BridgeResponse<Result> = {result: Result} | {error: {code: ErrorCode; message: string; hint: string}}

export function unwrapResponse<Result>(response: BridgeResponse<Result>): Result {
  if ('result' in response) return response.result
  throw new ToolError(response.error.code, response.error.message, response.error.hint)
}

/** The way to the user's running Emacs, for one call. */
export class Bridge {
  #sockets: string[] | undefined

  constructor(
    private readonly env: Environment,
    private readonly signal: AbortSignal,
    private readonly warn: Warn,
  ) {}

  /** Whether an Emacs listens. It may still be too busy to answer. */
  get exists(): boolean {
    this.#sockets ??= findSockets(this.env)
    return this.#sockets.length > 0
  }

  /** For what cannot be done without Emacs. */
  callEmacs<Result>(operation: string, data: object = {}): Promise<Result> {
    return this.#exchange(operation, data, PATIENCE_MS.needed)
  }

  /** For what can. If Emacs is there but busy, the caller is warned of the `consequence`. */
  async callEmacsIfFree<Result>(operation: string, data: object, consequence: string): Promise<Result | undefined> {
    try {
      return this.exists ? await this.#exchange<Result>(operation, data, PATIENCE_MS.optional) : undefined
    } catch (error) {
      if (!isToolError(error, 'emacs_unavailable')) throw error
      this.warn(`Emacs did not answer, so ${consequence}.`)
      return undefined
    }
  }

  async #exchange<Result>(operation: string, data: object, patience: number): Promise<Result> {
    const [socket, ...others] = (this.exists && this.#sockets) || []
    if (socket === undefined) {
      const reason = this.env.GTOOLS_EMACS === 'none' ? ', or GTOOLS_EMACS is none' : ''
      throw new ToolError('emacs_unavailable', `No Emacs has its bridge on${reason}`, TURN_IT_ON)
    }
    if (others.length > 0)
      this.warn(`Several Emacsen run, and the newest was asked. GTOOLS_EMACS names one, as ${socket}.`)
    const response = await exchange(socket, toJson({...data, operation}), patience, this.signal)
    return unwrapResponse(JSON.parse(response))
  }
}

/** The newest first. */
function findSockets(env: Environment): string[] {
  const named = env.GTOOLS_EMACS
  if (named) return named === 'none' ? [] : [named]
  const startOf = (socket: string): number => statSync(socket, {throwIfNoEntry: false})?.mtimeMs ?? 0
  return socketFolders(env)
    .filter(isPrivateFolder)
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => /^emacs-\d+$/.test(name) && isRunning(Number(name.slice('emacs-'.length))))
        .map((name) => join(folder, name)),
    )
    .sort((a, b) => startOf(b) - startOf(a))
}

async function exchange(path: string, request: string, patience: number, signal: AbortSignal): Promise<string> {
  const {connect} = await import('node:net')
  signal.throwIfAborted()
  return new Promise((resolve, reject) => {
    const socket = connect(path).setEncoding('utf8')
    const chunks: string[] = []
    const end = (settle: () => void): void => {
      clearTimeout(timer)
      signal.removeEventListener('abort', onAbort)
      socket.destroy()
      settle()
    }
    const fail = (message: string, hint: string): void =>
      end(() => reject(new ToolError('emacs_unavailable', message, hint, {socket: path})))
    const onAbort = (): void => end(() => reject(signal.reason))
    const onBusy = (): void =>
      fail(
        'Emacs is busy, and nothing was done',
        'Try again. If Emacs is waiting for this very call, as under call-process, it must use make-process instead.',
      )
    let timer: NodeJS.Timeout | undefined
    let isPickedUp = false

    signal.addEventListener('abort', onAbort)
    socket.on('error', (error) =>
      'code' in error && error.code === 'EAGAIN' ? onBusy() : fail(`No Emacs listens on ${path}`, TURN_IT_ON),
    )
    socket.on('close', () =>
      fail('Emacs closed the connection without an answer', 'Check the state of things, then try again.'),
    )
    socket.on('connect', () => {
      // An answer that came while this process was not running gets its turn first.
      timer = setTimeout(() => setImmediate(() => isPickedUp || onBusy()), patience)
    })
    socket.once('data', () => {
      isPickedUp = true
      socket.write('\n')
      socket.on('data', (chunk: string) => {
        chunks.push(chunk)
        if (chunk.endsWith('\n')) end(() => resolve(chunks.join('')))
      })
    })
    socket.write(`${request}\n`)
  })
}
