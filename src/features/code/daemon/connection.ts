// The Language Server Protocol with one server. It knows nothing of files.
import {EventEmitter, once} from 'node:events'
import {basename} from 'node:path'
import {pathToFileURL} from 'node:url'
import {
  type ConfigurationParams,
  createMessageConnection,
  ErrorCodes,
  type InitializeResult,
  LSPErrorCodes,
  type MessageConnection,
  MessageType,
  type RegistrationParams,
  ResponseError,
  type ServerCapabilities,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver-protocol/node'
import {ToolError} from '../../../base/errors.ts'
import {type Environment, foldersOf} from '../../../base/folders.ts'
import {isObject} from '../../../base/json.ts'
import {runToEnd} from '../../../base/process/run.ts'
import {clip} from '../../../base/wording.ts'
import type {Project} from '../languages/projects.ts'
import {settingAt} from '../languages/settings.ts'
import type {Launch, ServerFault, ServerSpec} from '../languages/spec.ts'
import {CAPABILITIES} from './capabilities.ts'
import {ServerGone} from './failures.ts'
import {type ServerProcess, startServerProcess} from './server-process.ts'

/** A request that fails with one of these is sent again. */
const TRANSIENT_ERRORS: number[] = [LSPErrorCodes.ContentModified, LSPErrorCodes.ServerCancelled]
const MAX_TRIES = 20

export interface ServerProgram {
  executable: string
  env: Environment
}

interface ConnectionListener {
  onNotification(method: string, params: unknown): void
  onError(message: string): void
}

export class Connection {
  readonly launch: Launch
  /** Undefined until the server is initialized. */
  capabilities: ServerCapabilities | undefined
  /** What the server said was wrong when it was last ready. */
  fault: ServerFault | undefined
  /** Goes up whenever the server is told something or is at work, after which it may answer otherwise. */
  epoch = 0
  readonly env: Environment
  readonly #end = new AbortController()
  #hasSignalledReady: boolean
  readonly #process: ServerProcess
  readonly #rpc: MessageConnection
  /** The tokens of the work that the server has begun and not ended. */
  readonly #workInProgress = new Set<unknown>()
  readonly #events = new EventEmitter().setMaxListeners(0)

  constructor(
    private readonly spec: ServerSpec,
    private readonly project: Project,
    {executable, env}: ServerProgram,
    private readonly listener: ConnectionListener,
  ) {
    const outputOf = (args: string[]): string => runToEnd(executable, args, {env, timeout: 10_000}).stdout
    const launch = spec.launch?.({...project, spec, executable, env, folders: foldersOf(env), outputOf})
    const settings = launch?.settings ?? spec.settings
    const {readySignal, initializationOptions} = spec
    this.launch = {args: [], readySignal, initializationOptions, ...launch, settings}
    this.env = {...env, ...(launch?.env ?? spec.env)}
    this.#hasSignalledReady = this.launch.readySignal === undefined || project.isLoose

    const command = [executable, ...spec.command.slice(1), ...this.launch.args]
    this.#process = startServerProcess(command, project.root, this.env)
    this.#process.ended.then((cause) => this.#reportCrash(cause))

    const reader = new StreamMessageReader(this.#process.stdout)
    // After half a message, this timer would be set again for ever.
    reader.partialMessageTimeout = 0
    this.#rpc = createMessageConnection(reader, new StreamMessageWriter(this.#process.stdin))
    this.#rpc.onRequest((method, params) => this.#answerRequest(method, params))
    this.#rpc.onNotification((method, params) => this.#handleNotification(method, params))
    this.#rpc.onUnhandledProgress((params) => this.#handleNotification('$/progress', params))
    this.#rpc.listen()
    this.#initialize().catch((error: unknown) => {
      if (isFromServer(error)) this.#reportCrash(error.message)
    })
  }

  get pid(): number | undefined {
    return this.#process.pid
  }

  get isReady(): boolean {
    return this.capabilities !== undefined && this.#hasSignalledReady && this.#workInProgress.size === 0
  }

  get hasEnded(): boolean {
    return this.ended.aborted
  }

  /** Its reason is a `ServerGone`. */
  get ended(): AbortSignal {
    return this.#end.signal
  }

  /** Tests the condition each time that the server has said something. Throws `ServerGone` if it ends first. */
  async waitUntil(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition()) {
      this.ended.throwIfAborted()
      await once(this.#events, 'change', {signal}).catch(() => signal.throwIfAborted())
    }
  }

  async request<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
    for (let tries = 1; ; tries++) {
      let hasAnswered = false
      const answer = this.#send<Result>(method, params)
      const noteAnswer = (): void => {
        hasAnswered = true
        this.#events.emit('change')
      }
      answer.then(noteAnswer, (error: unknown) => {
        // A broken connection means a crash, and the wait ends when that is reported.
        if (isFromServer(error)) noteAnswer()
      })
      await this.waitUntil(() => hasAnswered, signal)
      try {
        return await answer
      } catch (error) {
        if (!isFromServer(error)) throw error
        if (TRANSIENT_ERRORS.includes(error.code) && tries < MAX_TRIES) continue
        const message = `${this.spec.name} refused: ${clip(error.message, 400)}`
        throw new ToolError('failed', message, 'Check the position, or call search_in_files.')
      }
    }
  }

  /** It need not be awaited, and never fails. */
  async notify(method: string, params: object): Promise<void> {
    this.epoch++
    try {
      await this.#rpc.sendNotification(method, params)
    } catch {
      // The server has ended, which whoever waits for it is told.
    }
  }

  stop(reason = `${this.spec.name} was stopped`): void {
    if (this.hasEnded) return
    this.#end.abort(new ServerGone(reason))
    this.#process.kill()
    this.#rpc.dispose()
    this.#events.emit('change')
  }

  /** On a closed connection the library throws at once. This rejects instead. */
  async #send<Result>(method: string, params: object): Promise<Result> {
    return this.#rpc.sendRequest<Result>(method, params)
  }

  #reportCrash(cause: string): void {
    if (this.hasEnded) return
    const message = `${this.spec.name} failed: ${cause}. ${this.#process.stderr()}`.trim()
    this.listener.onError(message)
    this.stop(message)
  }

  get #workspaceFolders(): {uri: string; name: string}[] | null {
    const {root, isLoose} = this.project
    return isLoose ? null : [{uri: pathToFileURL(root).href, name: basename(root)}]
  }

  async #initialize(): Promise<void> {
    const {capabilities} = await this.#send<InitializeResult>('initialize', {
      processId: process.pid,
      clientInfo: {name: 'gtools'},
      rootUri: this.#workspaceFolders?.[0]?.uri ?? null,
      workspaceFolders: this.#workspaceFolders,
      capabilities: CAPABILITIES,
      initializationOptions: this.launch.initializationOptions,
    })
    this.notify('initialized', {})
    this.notify('workspace/didChangeConfiguration', {settings: this.launch.settings ?? {}})
    this.capabilities = capabilities
    this.#events.emit('change')
  }

  /** Some servers hang on any request that goes unanswered. */
  #answerRequest(method: string, params: unknown): unknown {
    switch (method) {
      case 'workspace/configuration':
        return (params as ConfigurationParams).items.map(({section}) => settingAt(this.launch.settings, section))
      case 'workspace/workspaceFolders':
        return this.#workspaceFolders
      case 'workspace/applyEdit':
        return {applied: false}
      case 'client/registerCapability':
        this.#registerCapabilities(params as RegistrationParams)
        return null
      default:
        return null
    }
  }

  #registerCapabilities({registrations}: RegistrationParams): void {
    if (this.capabilities && registrations.some(({method}) => method === 'textDocument/diagnostic'))
      this.capabilities.diagnosticProvider = {interFileDependencies: true, workspaceDiagnostics: false}
  }

  #handleNotification(method: string, params: unknown): void {
    const {readySignal} = this.launch
    if (method === readySignal?.method) {
      const saysReady = readySignal.pattern.test(JSON.stringify(params))
      if (saysReady || this.spec.faultIn) this.#hasSignalledReady = saysReady
      if (saysReady) this.fault = this.spec.faultIn?.(params)
    }
    if (method === '$/progress') {
      const {token, value} = params as {token: unknown; value: {kind?: string}}
      if (value.kind === 'begin') this.#workInProgress.add(token)
      if (value.kind === 'end') this.#workInProgress.delete(token)
    }
    if (/^window\/(show|log)Message$/.test(method) && isObject(params) && params.type === MessageType.Error)
      this.listener.onError(String(params.message))
    if (!this.isReady) this.epoch++
    this.listener.onNotification(method, params)
    this.#events.emit('change')
  }
}

/** The codes from `MessageWriteError` to `ConnectionInactive` are the library's own, for a broken connection. */
const isFromServer = (error: unknown): error is ResponseError =>
  error instanceof ResponseError &&
  (error.code < ErrorCodes.MessageWriteError || error.code > ErrorCodes.ConnectionInactive)
