// One call's turn with a server. It sees the disk, with the caller's unsaved text laid over it.
import {fileURLToPath} from 'node:url'
import type {Location, LocationLink, Range, ServerCapabilities} from 'vscode-languageserver-protocol'
import {isToolError, ToolError} from '../../../base/errors.ts'
import {isWithin, tryRealPath} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import {takes} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import {MAX_SOURCE_BYTES} from './disk-file.ts'
import {ServerGone} from './failures.ts'
import type {Inventory} from './inventory.ts'
import type {OpenDocument, Server} from './server.ts'
import {inOrder, Source, type Span} from './source.ts'

/** How many files a server works on at once. */
const BATCH_SIZE = 16

/** A server that keeps each open file parsed is relieved of those beyond this number. */
const MAX_PARSED = 32

export interface SessionCall {
  /** Aborts when it is time to answer with what there is. */
  signal: AbortSignal
  doubts: Set<string>
  /** A path as the caller knows it. */
  name(path: string): string
}

export class Session {
  readonly spec: ServerSpec
  #overlay = new Map<string, Source>()

  constructor(
    readonly server: Server,
    readonly inventory: Inventory,
    readonly call: SessionCall,
  ) {
    this.spec = server.spec
  }

  get capabilities(): ServerCapabilities {
    return this.server.connection.capabilities ?? {}
  }

  get unsaved(): Source[] {
    return [...this.#overlay.values()]
  }

  /** Brings the server up to date with the disk and with these texts. */
  async synchronize(texts: Record<string, string>): Promise<void> {
    const {server, spec} = this
    const within = Object.entries(texts).filter(([path]) => isWithin(this.inventory.folder, path))
    this.#overlay = new Map(within.map(([path, text]) => [path, new Source(path, text)]))
    await this.until(() => server.connection.capabilities !== undefined)
    if (!server.announce(this.inventory.files)) {
      server.connection.stop()
      throw new ServerGone(`The project keeps changing under ${spec.name}`)
    }
    for (const {path, text} of this.unsaved.filter(({path}) => takes(spec, path))) {
      if (server.shown.get(path) !== text) server.due.add(path)
    }
    for (const [path, text] of server.shown) {
      if ((this.#known(path) ?? (await this.sourceOf(path)))?.text !== text) server.due.add(path)
    }
    if (server.due.size === 0) return

    server.era++
    const sources: Source[] = []
    for (const path of server.due) {
      const [source, document] = [await this.sourceOf(path), server.documents.get(path)]
      if (source) sources.push(source)
      else if (document) server.close(document)
      if (!source) server.shown.delete(path)
    }
    // All texts go out before any is waited for, as one file may include another.
    for (const source of sources) await this.#open(source)
    // What it pushes for one of them may be from before it had the next.
    if (sources.length > 1) server.era++
    await this.show(sources)
    server.due.clear()
  }

  async sourceOf(path: string): Promise<Source | null> {
    return this.#overlay.get(path) ?? this.inventory.sourceOf(path)
  }

  /** The file that the call names, made known to the server. */
  async open(path: string): Promise<Source> {
    const source = await this.sourceOf(path)
    if (!source) {
      const message = `${inline(this.call.name(path))} is not text, or has over ${MAX_SOURCE_BYTES / 1e6} MB`
      throw new ToolError('invalid_input', message, 'Call read_file to see what it is.')
    }
    await this.show([source])
    return source
  }

  /** The project's files whose text passes a test. */
  async sourcesWith(test: (text: string) => boolean): Promise<Source[]> {
    const found: Source[] = []
    const neverSaved = [...this.#overlay.keys()].filter((path) => !this.inventory.files.has(path))
    for (const path of [...this.inventory.files.keys(), ...neverSaved]) {
      const known = this.#known(path)
      const source = known === undefined ? await this.sourceOf(path) : known
      if (source && test(source.text)) found.push(source)
      else if (!source && takes(this.spec, path) && (this.inventory.files.get(path)?.size ?? 0) > MAX_SOURCE_BYTES)
        this.call.doubts.add(`${inline(this.call.name(path))} is too large to be checked`)
    }
    return found
  }

  /** Returns once the server knows these texts. */
  async show(sources: Source[]): Promise<void> {
    await this.inBatches(sources, async (source) => {
      await (this.spec.indexesOnOpen ? this.pushedFor(source) : this.#open(source))
    })
  }

  async inBatches<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    for (let start = 0; start < items.length; start += BATCH_SIZE) {
      this.call.signal.throwIfAborted()
      if (this.spec.indexesOnOpen) this.#closeSurplus()
      await Promise.all(items.slice(start, start + BATCH_SIZE).map(work))
    }
  }

  /** Waits for diagnostics that the server has made since anything last changed. */
  async pushedFor(source: Source): Promise<OpenDocument> {
    let document = await this.#open(source)
    if (document.sentIn < this.server.era) document = await this.#send(source)
    await this.until(() => document.pushed !== undefined)
    return document
  }

  until(condition: () => boolean): Promise<void> {
    return this.server.connection.until(condition, this.call.signal)
  }

  whenReady(): Promise<void> {
    return this.until(() => this.server.connection.isReady)
  }

  readonly request = <Result>(method: string, params: object): Promise<Result> =>
    this.server.connection.request<Result>(method, params, this.call.signal)

  async requestAt<Result>(method: string, {source, start}: Span, params: object = {}): Promise<Result> {
    await this.show([source])
    const position = source.positionOf(start, this.spec.countsCodePoints)
    return this.request(method, {textDocument: {uri: source.uri}, position, ...params})
  }

  /** Asks for locations. Those in a file that is gone are dropped. */
  async spansAt(method: string, at: Span, params?: object): Promise<Span[]> {
    const answer = await this.requestAt<Location | (Location | LocationLink)[] | null>(method, at, params)
    const sources = new Map<string, Source | null>()
    const spans: Span[] = []
    for (const location of [answer ?? []].flat()) {
      const [uri, range] =
        'uri' in location ? [location.uri, location.range] : [location.targetUri, location.targetSelectionRange]
      if (!sources.has(uri)) sources.set(uri, await this.sourceAt(uri))
      const source = sources.get(uri)
      if (source) spans.push(this.spanOf(source, range))
    }
    return inOrder(spans)
  }

  async sourceAt(uri: string): Promise<Source | null> {
    if (!uri.startsWith('file:')) return null
    const path = fileURLToPath(uri)
    return this.sourceOf(this.inventory.files.has(path) ? path : tryRealPath(path))
  }

  spanOf(source: Source, {start, end}: Range): Span {
    const {countsCodePoints} = this.spec
    return {source, start: source.offsetOf(start, countsCodePoints), end: source.offsetOf(end, countsCodePoints)}
  }

  /** Does what would make an answer complete. If time runs out first, the answer carries the `doubt`. */
  async ifInTime(doubt: string, work: () => Promise<void>): Promise<void> {
    try {
      await work()
    } catch (error) {
      if (!isToolError(error, 'not_ready')) throw error
      this.call.doubts.add(doubt)
    }
  }

  /** Without waiting, which counts over thousands of files. */
  #known(path: string): Source | null | undefined {
    return this.#overlay.get(path) ?? this.inventory.files.get(path)?.source
  }

  async #open(source: Source): Promise<OpenDocument> {
    const document = this.server.documents.get(source.path)
    return document?.source.text === source.text ? document : this.#send(source)
  }

  async #send(source: Source): Promise<OpenDocument> {
    const former = this.server.documents.get(source.path)
    // Where pushes have no version, that for the former text would pass for the answer to this one.
    if (former && this.spec.pushesWithoutVersion) await this.until(() => former.pushed !== undefined)
    return this.server.send(source)
  }

  #closeSurplus(): void {
    const idle = [...this.server.documents.values()].filter(
      ({source, pushed}) => pushed && !this.#overlay.has(source.path),
    )
    for (const document of idle.slice(0, -MAX_PARSED)) this.server.close(document)
  }
}
