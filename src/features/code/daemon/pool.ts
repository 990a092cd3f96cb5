// The servers that are alive under one config: one for each program and root, used by one call at a time.
import {isToolError, ToolError} from '../../../base/errors.ts'
import {groupMemoryOf} from '../../../base/process/liveness.ts'
import {clip} from '../../../base/wording.ts'
import type {Project} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import {isTrusted} from '../languages/trust.ts'
import type {ServerStatus} from '../protocol/findings.ts'
import type {LspConfig} from '../protocol/operations.ts'
import {type CodeCall, waitInTime} from './call.ts'
import {isRefusal, ServerGone, UntrustedServer} from './failures.ts'
import {Inventory, MAX_FILES} from './inventory.ts'
import {LanguageServer} from './server.ts'
import {Session} from './session.ts'

const DEFAULT_IDLE_MINUTES = 10
const DEFAULT_MAX_SERVERS = 6

const ERRORS_KEPT = 5

/** One restart may be for a change of the project, and one for a crash. */
const MAX_STARTS = 3

export interface Route {
  spec: ServerSpec
  executable: string
  project: Project
}

/** The place of one server. It keeps the queue of calls and the last errors when the server is restarted. */
interface Slot extends Route {
  server?: LanguageServer
  queue: Promise<unknown>
  /** How many calls have their turn or wait for it. */
  users: number
  lastUsed: number
  errors: string[]
}

export class ServerPool {
  readonly #slots = new Map<string, Slot>()
  readonly #inventories = new Map<string, Inventory>()
  #openCalls = 0
  #lastUsed = Date.now()

  constructor(readonly config: LspConfig) {}

  get isInUse(): boolean {
    return this.#openCalls > 0
  }

  get isIdle(): boolean {
    return !this.isInUse && this.#hasIdledSince(this.#lastUsed)
  }

  /** Nothing retires during the work, and the pool's idle time starts anew after it. */
  async keepDuring<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#openCalls++
    try {
      return await work()
    } finally {
      this.#openCalls--
      this.#lastUsed = Date.now()
    }
  }

  async inventoryOf(folder: string, isShallow: boolean, {doubts, folders}: CodeCall): Promise<Inventory> {
    const key = `${isShallow} ${folder}`
    const inventory = this.#inventories.get(key) ?? new Inventory(folder, isShallow, folders)
    this.#inventories.set(key, inventory)
    await inventory.refresh()
    if (!inventory.isWhole) doubts.add(`only the first ${MAX_FILES} files of the project were looked at`)
    return inventory
  }

  /** Runs the work in its turn, with a server that is up to date. A server that has ended is replaced. */
  async withServer<Result>(route: Route, call: CodeCall, work: (session: Session) => Promise<Result>): Promise<Result> {
    refuseIfUntrusted(route, call)
    const key = JSON.stringify([route.spec.name, route.executable, route.project])
    const slot = this.#slots.get(key) ?? {...route, queue: Promise.resolve(), users: 0, lastUsed: 0, errors: []}
    this.#slots.set(key, slot)
    const earlierTurns = slot.queue
    const turn = waitInTime(call, earlierTurns).then(() => this.#runWithRestarts(slot, call, work))
    slot.queue = Promise.allSettled([earlierTurns, turn]).then(() => {})
    slot.users++
    try {
      return await turn
    } finally {
      slot.users--
      slot.lastUsed = Date.now()
      this.#makeRoomFor(0)
    }
  }

  /** Ends the servers that have been idle for too long, and forgets the files that nothing has needed for as long. */
  retireIdle(): void {
    if (!this.isInUse) this.#retire(({lastUsed}) => this.#hasIdledSince(lastUsed))
  }

  end(): void {
    this.#retire(() => true)
  }

  processes(): number[] {
    return [...this.#slots.values()].flatMap((slot) => runningServerOf(slot)?.connection.pid ?? [])
  }

  /** A server that has ended is listed only if it has errors to show. */
  status(): ServerStatus[] {
    return [...this.#slots.values()].filter((slot) => runningServerOf(slot) || slot.errors.length > 0).map(statusOf)
  }

  #hasIdledSince(time: number): boolean {
    return Date.now() - time >= (this.config.idle_minutes ?? DEFAULT_IDLE_MINUTES) * 60_000
  }

  #retire(shouldRetire: (kept: {lastUsed: number}) => boolean): void {
    for (const [key, slot] of this.#slots) {
      if (!shouldRetire(slot)) continue
      slot.server?.connection.stop()
      this.#slots.delete(key)
    }
    const neededFolders = new Set([...this.#slots.values()].map(({project}) => project.scope))
    for (const [key, inventory] of this.#inventories) {
      if (neededFolders.has(inventory.folder) || !shouldRetire(inventory)) continue
      inventory.close()
      this.#inventories.delete(key)
    }
  }

  async #runWithRestarts<Result>(
    slot: Slot,
    call: CodeCall,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    for (let starts = 1; ; starts++) {
      const inventory = await this.inventoryOf(slot.project.scope, slot.project.isLoose, call)
      if (runningServerOf(slot)?.isOutdated(call.caller.env)) slot.server?.connection.stop()
      slot.server = runningServerOf(slot) ?? this.#startServer(slot, call, inventory)
      try {
        const session = new Session(slot.server, inventory, call)
        await session.synchronize(call.caller.unsaved)
        return await work(session)
      } catch (error) {
        if (!(error instanceof ServerGone) || starts === MAX_STARTS) throw attributeToFault(error, slot.server, call)
      }
    }
  }

  #startServer(slot: Slot, {caller}: CodeCall, {files}: Inventory): LanguageServer {
    const {spec, project, executable} = slot
    this.#makeRoomFor(1)
    return new LanguageServer(spec, project, {executable, env: caller.env}, files, (message) => {
      slot.errors = [...new Set([...slot.errors, clip(message, 700)])].slice(-ERRORS_KEPT)
    })
  }

  /** The least recently used go first. One that is at work is left to finish. */
  #makeRoomFor(newServers: number): void {
    const running = [...this.#slots.values()].filter(runningServerOf)
    const surplus = running.length + newServers - (this.config.max_servers ?? DEFAULT_MAX_SERVERS)
    const unused = running.filter(({users}) => users === 0).sort((a, b) => a.lastUsed - b.lastUsed)
    for (const {server} of unused.slice(0, Math.max(0, surplus))) server?.connection.stop()
  }
}

/** Also where another caller has started the server, since it runs the project's code again when that changes. */
function refuseIfUntrusted({spec, project: {root}}: Route, {caller, folders}: CodeCall): void {
  const runsCode = typeof spec.runsProjectCode === 'function' ? spec.runsProjectCode(root) : spec.runsProjectCode
  const serverInProject = {server: spec.name, root}
  if (runsCode && !isTrusted(serverInProject, caller.trusted, folders)) throw new UntrustedServer(serverInProject)
}

/** A server that has not loaded the project refuses a sound question as it does a wrong one. */
function attributeToFault(error: unknown, {faultNotice}: LanguageServer, {doubts}: CodeCall): unknown {
  if (faultNotice === undefined || !doubts.has(faultNotice)) return error
  const mayBeItsFault = isRefusal(error) || isToolError(error, 'invalid_input') || isToolError(error, 'not_found')
  return mayBeItsFault ? new ToolError('not_ready', error.message, `${faultNotice}.`) : error
}

const runningServerOf = ({server}: Slot): LanguageServer | undefined =>
  server?.connection.hasEnded ? undefined : server

function statusOf(slot: Slot): ServerStatus {
  const server = runningServerOf(slot)
  const pid = server?.connection.pid ?? null
  return {
    server: slot.spec.name,
    root: slot.project.root,
    state: stateOf(server),
    health: healthOf(server),
    health_message: server?.faultNotice ?? null,
    pid,
    memory_bytes: pid === null ? null : groupMemoryOf(pid),
    open_files: server?.documents.size ?? 0,
    last_errors: slot.errors,
  }
}

function healthOf(server: LanguageServer | undefined): ServerStatus['health'] {
  if (!server?.spec.faultIn) return null
  return server.connection.fault?.severity ?? (server.connection.isReady ? 'ok' : null)
}

function stateOf(server: LanguageServer | undefined): ServerStatus['state'] {
  if (!server) return 'stopped'
  if (server.connection.isReady) return server.connection.fault ? 'degraded' : 'ready'
  return server.connection.capabilities ? 'indexing' : 'starting'
}
