// The servers that are alive: one for each program and root, used by one call at a time.
import {once} from 'node:events'
import type {Folders} from '../../../base/folders.ts'
import {groupMemoryOf} from '../../../base/process/liveness.ts'
import {clip} from '../../../base/wording.ts'
import type {DaemonCaller, Start} from '../languages/messages.ts'
import type {Project} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import {isTrusted} from '../languages/trust.ts'
import {ServerGone} from './failures.ts'
import {Inventory, MAX_FILES} from './inventory.ts'
import {Server} from './server.ts'
import {Session, type SessionCall} from './session.ts'

const ERRORS_KEPT = 5

/** One restart may be for a change of the project, and one for a crash. */
const MAX_STARTS = 3

export interface Route {
  spec: ServerSpec
  executable: string
  project: Project
}

export interface ServerStatus {
  server: string
  root: string
  state: 'starting' | 'indexing' | 'ready' | 'stopped'
  pid: number | null
  memory_bytes: number | null
  open_files: number
  last_errors: string[]
}

export class Untrusted extends Error {
  constructor(readonly start: Start) {
    super()
  }
}

interface Slot extends Route {
  server?: Server
  queue: Promise<unknown>
  users: number
  lastUsed: number
  errors: string[]
}

export class Pool {
  readonly #slots = new Map<string, Slot>()
  readonly #inventories = new Map<string, Inventory>()

  constructor(
    private readonly maxServers: number,
    private readonly folders: Folders,
  ) {}

  async inventoryOf(folder: string, isShallow: boolean, {doubts}: SessionCall): Promise<Inventory> {
    const key = `${isShallow} ${folder}`
    const inventory = this.#inventories.get(key) ?? new Inventory(folder, isShallow, this.folders)
    this.#inventories.set(key, inventory)
    await inventory.refresh()
    if (!inventory.isWhole) doubts.add(`only the first ${MAX_FILES} files of the project were looked at`)
    return inventory
  }

  /** Runs the work in its turn, with a server that is up to date. A server that has ended is replaced. */
  async use<Result>(
    route: Route,
    caller: DaemonCaller,
    call: SessionCall,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const key = JSON.stringify([route.spec.name, route.executable, route.project])
    const slot = this.#slots.get(key) ?? {...route, queue: Promise.resolve(), users: 0, lastUsed: 0, errors: []}
    this.#slots.set(key, slot)
    const earlier = slot.queue
    const turn = (async () => {
      await Promise.race([earlier, once(call.signal, 'abort')])
      call.signal.throwIfAborted()
      return this.#attempt(slot, caller, call, work)
    })()
    slot.queue = Promise.allSettled([earlier, turn]).then(() => {})
    slot.users++
    try {
      return await turn
    } finally {
      slot.users--
      slot.lastUsed = Date.now()
      this.#makeRoom(0)
    }
  }

  /** Ends the servers, and forgets the files, that nobody has used since then. */
  retire(since: number): void {
    for (const [key, slot] of this.#slots) {
      if (slot.users > 0 || slot.lastUsed > since) continue
      slot.server?.connection.stop()
      this.#slots.delete(key)
    }
    for (const [key, inventory] of this.#inventories) {
      if ([...this.#slots.values()].some(({project}) => project.scope === inventory.folder)) continue
      inventory.close()
      this.#inventories.delete(key)
    }
  }

  status(): ServerStatus[] {
    return [...this.#slots.values()].flatMap(({spec, project, server, errors}): ServerStatus | [] => {
      const live = server?.connection.end ? undefined : server
      if (!live && errors.length === 0) return []
      const {pid, capabilities, isReady} = live?.connection ?? {}
      return {
        server: spec.name,
        root: project.root,
        state: !live ? 'stopped' : isReady ? 'ready' : capabilities ? 'indexing' : 'starting',
        pid: pid ?? null,
        memory_bytes: pid ? groupMemoryOf(pid) : null,
        open_files: live?.documents.size ?? 0,
        last_errors: errors,
      }
    })
  }

  async #attempt<Result>(
    slot: Slot,
    caller: DaemonCaller,
    call: SessionCall,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    for (let starts = 1; ; starts++) {
      const inventory = await this.inventoryOf(slot.project.scope, slot.project.isLoose, call)
      if (!slot.server || slot.server.connection.end) slot.server = this.#start(slot, caller, inventory)
      try {
        const session = new Session(slot.server, inventory, call)
        await session.synchronize(caller.unsaved)
        return await work(session)
      } catch (error) {
        if (!(error instanceof ServerGone) || starts === MAX_STARTS) throw error
      }
    }
  }

  #start(slot: Slot, {env, trusted}: DaemonCaller, {files}: Inventory): Server {
    const {spec, project, executable} = slot
    const start = {server: spec.name, root: project.root}
    if (spec.runsProjectCode && !isTrusted(start, trusted, this.folders)) throw new Untrusted(start)
    this.#makeRoom(1)
    return new Server(spec, project, {executable, env}, files, (message) => {
      slot.errors = [...new Set([...slot.errors, clip(message, 700)])].slice(-ERRORS_KEPT)
    })
  }

  /** The least recently used go first. One that is at work is left to finish. */
  #makeRoom(wanted: number): void {
    const live = [...this.#slots.values()].filter(({server}) => server && !server.connection.end)
    const idle = live.filter(({users}) => users === 0).sort((a, b) => a.lastUsed - b.lastUsed)
    for (const {server} of idle.slice(0, Math.max(0, live.length + wanted - this.maxServers))) server?.connection.stop()
  }
}
