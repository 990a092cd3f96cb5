// How gtools reaches Emacs. A `Bridge` is the way to the user's running Emacs, and `callBatchEmacs` (batch.ts) starts
// one of our own. Both ask for an operation from the table in operations.ts, in the lines of framing.ts. On top of the
// bridge, `UnsavedFiles` knows which files differ from their buffers, and `admitBuffer` decides which buffers a model
// may reach.
import type {Warn} from '../../base/answer.ts'
import {isToolError, systemCode, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {write} from '../../base/process/write.ts'
import {findSockets} from './find-sockets.ts'
import {type EmacsResponse, encodeRequest, readMessages, unwrapResponse} from './framing.ts'
import type {EmacsArguments, EmacsParameters, EmacsResult, OperationVia} from './operations.ts'

/** How long Emacs has to pick up a request. With start-up, a call that needs it in vain ends within two seconds. */
const PATIENCE_MS = {needed: 1500, optional: 100}

/**
 * The same where the Emacs package has made the call. That Emacs is not blocked by the call, and could not take the answer
 * before it is free, so the wait costs nothing.
 */
const PATIENCE_WITH_CALLER_MS = 10_000

/** Emacs carries out a request only after this, so one that we have given up on does nothing. */
const GO_AHEAD = '\n'

const TURN_IT_ON = 'Ask the user to run M-x gtools-bridge-mode in Emacs.'

/** The way to the user's running Emacs, for one call. */
export class Bridge {
  #sockets: string[] | undefined
  #wasBusy = false

  constructor(
    private readonly env: Environment,
    private readonly signal: AbortSignal,
    private readonly warn: Warn,
  ) {}

  /** Whether an Emacs listens. It may still be too busy to answer. */
  get exists(): boolean {
    return this.#findSockets().length > 0
  }

  /** Whether this call has had to do without Emacs, as it did not answer. */
  get wasBusy(): boolean {
    return this.#wasBusy
  }

  /** For work that cannot be done without Emacs. It throws if there is none, or if it is busy. */
  callEmacs<Name extends OperationVia<'bridge'>>(
    operation: Name,
    ...[parameters]: EmacsArguments<Name>
  ): Promise<EmacsResult<Name>> {
    return this.#call(operation, parameters, this.#patienceFor('needed'))
  }

  /** For work that can do without Emacs. If Emacs is there but busy, the caller is warned of the `consequence`. */
  async callEmacsIfFree<Name extends OperationVia<'bridge'>>(
    operation: Name,
    parameters: EmacsParameters<Name>,
    consequence: string,
  ): Promise<EmacsResult<Name> | undefined> {
    const result = await this.#callIfFree(operation, parameters, this.#patienceFor('optional'))
    if (result === undefined && this.exists) {
      this.#wasBusy = true
      this.warn(`Emacs did not answer, so ${consequence}.`)
    }
    return result
  }

  /**
   * For news that Emacs may also get later. Where the Emacs package has made this call, and its bridge is off or busy,
   * the request is left on standard error, which it reads when the call ends.
   */
  async notifyEmacs<Name extends OperationVia<'bridge'> & OperationVia<'stderr'>>(
    operation: Name,
    parameters: EmacsParameters<Name>,
    consequence: string,
  ): Promise<void> {
    if (!this.#isCalledByPackage) {
      await this.callEmacsIfFree(operation, parameters, consequence)
    } else if ((await this.#callIfFree(operation, parameters, PATIENCE_MS.optional)) === undefined) {
      // An extension may have printed half a line there.
      await write(2, Buffer.from(`\n${encodeRequest(operation, parameters)}`))
    }
  }

  /** `GTOOLS_EMACS` does not tell, as `call-process` and the shells in Emacs inherit it. */
  get #isCalledByPackage(): boolean {
    return Boolean(this.env.GTOOLS_REQUESTS_TO_STDERR)
  }

  /** A call waits long in vain only once, so that it has time left for its work. */
  #patienceFor(need: keyof typeof PATIENCE_MS): number {
    return this.#isCalledByPackage && !this.#wasBusy ? PATIENCE_WITH_CALLER_MS : PATIENCE_MS[need]
  }

  #findSockets(): string[] {
    this.#sockets ??= findSockets(this.env)
    return this.#sockets
  }

  async #callIfFree<Name extends OperationVia<'bridge'>>(
    operation: Name,
    parameters: object,
    patience: number,
  ): Promise<EmacsResult<Name> | undefined> {
    if (!this.exists) return undefined
    try {
      return await this.#call(operation, parameters, patience)
    } catch (error) {
      if (isToolError(error, 'emacs_unavailable')) return undefined
      throw error
    }
  }

  async #call<Name extends OperationVia<'bridge'>>(
    operation: Name,
    parameters: object | undefined,
    patience: number,
  ): Promise<EmacsResult<Name>> {
    const [socket, ...others] = this.#findSockets()
    if (socket === undefined) {
      const reason = this.env.GTOOLS_EMACS === 'none' ? ', or GTOOLS_EMACS is none' : ''
      throw new ToolError('emacs_unavailable', `No Emacs has its bridge on${reason}`, TURN_IT_ON)
    }
    if (others.length > 0)
      this.warn(`Several Emacsen run, and the newest was asked. GTOOLS_EMACS names one, as ${socket}.`)
    return unwrapResponse(await exchange<Name>(socket, encodeRequest(operation, parameters), patience, this.signal))
  }
}

/**
 * One request over one connection, with the handshake of lisp/gtools-bridge.el. An Emacs that does not pick it up within
 * `patience` is busy. One that has picked it up may take until the deadline.
 */
async function exchange<Name extends OperationVia<'bridge'>>(
  path: string,
  request: string,
  patience: number,
  signal: AbortSignal,
): Promise<EmacsResponse<Name>> {
  const {connect} = await import('node:net')
  signal.throwIfAborted()
  const socket = connect(path).setEncoding('utf8')
  let isPickedUp = false
  let timer: NodeJS.Timeout | undefined
  const hangUp = (): void => {
    socket.destroy(signal.reason)
  }
  const giveUpUnlessPickedUp = (): void => {
    if (!isPickedUp) socket.destroy(busyError(path))
  }
  signal.addEventListener('abort', hangUp)
  socket.once('connect', () => {
    // An answer that came while this process was not running gets its turn first.
    timer = setTimeout(() => setImmediate(giveUpUnlessPickedUp), patience)
  })
  socket.write(request)
  try {
    for await (const message of readMessages<Name>(socket)) {
      if ('ready' in message) {
        isPickedUp = true
        socket.write(GO_AHEAD)
      } else if (!('progress' in message)) return message
    }
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof ToolError) throw error
    // The queue of its socket is full.
    if (systemCode(error) === 'EAGAIN') throw busyError(path)
    throw unavailableError(path, `No Emacs listens on ${path}`, TURN_IT_ON)
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', hangUp)
    socket.destroy()
  }
  throw unavailableError(
    path,
    'Emacs closed the connection without an answer',
    'Check the state of things, then try again.',
  )
}

const unavailableError = (socket: string, message: string, hint: string): ToolError =>
  new ToolError('emacs_unavailable', message, hint, {socket})

const busyError = (socket: string): ToolError =>
  unavailableError(
    socket,
    'Emacs is busy, and nothing was done',
    'Try again. If Emacs is waiting for this very call, as under call-process, it must use make-process instead.',
  )
