// One server process, and the protocol with it. It knows nothing of files.
import {EventEmitter, once} from 'node:events'
import {basename} from 'node:path'
import type {Readable, Writable} from 'node:stream'
import {pathToFileURL} from 'node:url'
import {
  type ConfigurationParams,
  createMessageConnection,
  type InitializeResult,
  type MessageConnection,
  type RegistrationParams,
  ResponseError,
  type ServerCapabilities,
} from 'vscode-languageserver-protocol/node'
import {ToolError} from '../../../base/errors.ts'
import type {Environment} from '../../../base/folders.ts'
import {isObject} from '../../../base/json.ts'
import {kill} from '../../../base/process/liveness.ts'
import type {DetachedProcess} from '../../../base/process/run.ts'
import {startDetached} from '../../../base/process/run.ts'
import {clip} from '../../../base/wording.ts'
import type {Project} from '../languages/projects.ts'
import type {Launch, ServerSpec} from '../languages/spec.ts'
import {CAPABILITIES} from './capabilities.ts'
import {ServerGone} from './failures.ts'

/** The shell waits on a pipe from the daemon. However the daemon ends, that closes, and the whole group is killed. */
const GUARDED = '(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'

/** The protocol's "content modified" and "server cancelled": ask again. */
const PASSING_ERRORS = [-32801, -32802]
const MAX_TRIES = 20

export class Connection {
  readonly launch: Launch
  capabilities: ServerCapabilities | undefined
  end: ServerGone | undefined
  #hasSignalled: boolean
  #stderr = ''
  readonly #child: DetachedProcess
  readonly #rpc: MessageConnection
  readonly #work = new Set<unknown>()
  readonly #events = new EventEmitter().setMaxListeners(0)

  constructor(
    private readonly spec: ServerSpec,
    private readonly project: Project,
    {executable, env}: {executable: string; env: Environment},
    private readonly listener: {onNotification(method: string, params: unknown): void; onError(message: string): void},
  ) {
    this.launch = {args: [], readySignal: spec.readySignal, ...spec.launch?.(project.root, executable, env)}
    this.#hasSignalled = this.launch.readySignal === undefined || project.isLoose
    this.#child = startDetached(
      '/bin/sh',
      ['-c', GUARDED, 'sh', executable, ...spec.command.slice(1), ...this.launch.args],
      {
        cwd: project.root,
        env: {...env, ...spec.env},
        stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      },
    )
    this.#child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-600)
    })
    this.#child.on('error', ({message}) => this.#crash(message))
    // What it printed last may still be on its way.
    this.#child.on('exit', (status, signal) =>
      setTimeout(() => this.#crash(`it ended with ${signal ?? `status ${status}`}`), 20),
    )
    this.#rpc = createMessageConnection(this.#child.stdout as Readable, this.#child.stdin as Writable)
    this.#rpc.onRequest((method, params) => this.#answer(method, params))
    this.#rpc.onNotification((method, params) => this.#hear(method, params))
    this.#rpc.onUnhandledProgress((params) => this.#hear('$/progress', params))
    this.#rpc.listen()
    this.#initialize().catch((error: Error) => isRefusal(error) && this.#crash(error.message))
  }

  get pid(): number | undefined {
    return this.#child.pid
  }

  get isReady(): boolean {
    return this.capabilities !== undefined && this.#hasSignalled && this.#work.size === 0
  }

  /** Waits for what the server says, never for a time. */
  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition()) {
      if (this.end) throw this.end
      await once(this.#events, 'news', {signal}).catch(() => signal.throwIfAborted())
    }
  }

  async request<Result>(method: string, params: object, signal: AbortSignal, triesLeft = MAX_TRIES): Promise<Result> {
    let settled: {result: Result} | {error: Error} | undefined
    const settle = (value: typeof settled): void => {
      settled = value
      this.#events.emit('news')
    }
    if (this.end) throw this.end
    this.#rpc.sendRequest<Result>(method, params).then(
      (result) => settle({result}),
      // A failure to write means a crash, which is about to be reported.
      (error: Error) => isRefusal(error) && settle({error}),
    )
    await this.until(() => settled !== undefined, signal)
    const outcome = settled as NonNullable<typeof settled>
    if ('result' in outcome) return outcome.result
    const {code, message} = outcome.error as ResponseError
    if (PASSING_ERRORS.includes(code) && triesLeft > 1) return this.request(method, params, signal, triesLeft - 1)
    throw new ToolError(
      'failed',
      `${this.spec.name} refused: ${clip(message, 400)}`,
      'Check the position, or call search_in_files.',
    )
  }

  notify(method: string, params: object): void {
    if (!this.end) this.#rpc.sendNotification(method, params).catch(() => {})
  }

  stop(reason = `${this.spec.name} was stopped`): void {
    if (this.end) return
    this.end = new ServerGone(reason)
    if (this.pid) kill(-this.pid)
    for (const stream of this.#child.stdio) stream?.destroy()
    this.#rpc.dispose()
    this.#events.emit('news')
  }

  #crash(cause: string): void {
    if (this.end) return
    const message = `${this.spec.name} failed: ${cause}. ${this.#stderr}`.trim()
    this.listener.onError(message)
    this.stop(message)
  }

  get #folders(): {uri: string; name: string}[] | null {
    const {root, isLoose} = this.project
    return isLoose ? null : [{uri: pathToFileURL(root).href, name: basename(root)}]
  }

  async #initialize(): Promise<void> {
    const {capabilities} = await this.#rpc.sendRequest<InitializeResult>('initialize', {
      processId: process.pid,
      clientInfo: {name: 'gtools'},
      rootUri: this.#folders?.[0]?.uri ?? null,
      workspaceFolders: this.#folders,
      capabilities: CAPABILITIES,
      initializationOptions: this.spec.initializationOptions,
    })
    this.notify('initialized', {})
    this.notify('workspace/didChangeConfiguration', {settings: this.spec.settings ?? {}})
    this.capabilities = capabilities
    this.#events.emit('news')
  }

  /** Some servers hang on any request that goes unanswered. */
  #answer(method: string, params: unknown): unknown {
    switch (method) {
      case 'workspace/configuration':
        return (params as ConfigurationParams).items.map(({section}) => settingAt(this.spec.settings, section))
      case 'workspace/workspaceFolders':
        return this.#folders
      case 'workspace/applyEdit':
        return {applied: false}
      case 'client/registerCapability':
        if (
          this.capabilities &&
          (params as RegistrationParams).registrations.some((each) => each.method === 'textDocument/diagnostic')
        )
          this.capabilities.diagnosticProvider = {interFileDependencies: true, workspaceDiagnostics: false}
    }
    return null
  }

  #hear(method: string, params: unknown): void {
    const {readySignal} = this.launch
    if (method === readySignal?.method && readySignal.pattern.test(JSON.stringify(params))) this.#hasSignalled = true
    if (method === '$/progress') {
      const {token, value} = params as {token: unknown; value: {kind?: string}}
      if (value.kind === 'begin') this.#work.add(token)
      if (value.kind === 'end') this.#work.delete(token)
    }
    if (/^window\/(show|log)Message$/.test(method) && isObject(params) && params.type === 1)
      this.listener.onError(String(params.message))
    this.listener.onNotification(method, params)
    this.#events.emit('news')
  }
}

/** It comes from the server. The codes in between are the library's own, for a connection that has broken. */
const isRefusal = (error: Error): boolean =>
  error instanceof ResponseError && (error.code < -32099 || error.code > -32096)

const settingAt = (settings: unknown, section = ''): unknown =>
  section
    .split('.')
    .filter(Boolean)
    .reduce((value, key) => (isObject(value) ? value[key] : undefined), settings) ?? null
