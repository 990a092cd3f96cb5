// One call's turn with a server. It sees the disk, with the caller's unsaved text and the masks laid over it.
import {existsSync} from 'node:fs'
import {fileURLToPath} from 'node:url'
import type {Location, LocationLink, Range, ServerCapabilities} from 'vscode-languageserver-protocol'
import {tryRealPath} from '../../../base/paths.ts'
import {maskOf} from '../languages/masks.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import type {CodeCall} from './call.ts'
import {ServerGone} from './failures.ts'
import type {Inventory} from './inventory.ts'
import {ProjectFiles} from './project-files.ts'
import type {LanguageServer, OpenDocument} from './server.ts'
import {Source, type SourceTest, type Span, sortedSpans} from './source.ts'

/** How many files a server works on at once. */
const BATCH_SIZE = 16

/** With a server that keeps each open file parsed, the files beyond this number are closed. */
const MAX_PARSED = 32

/** A server's fault does not touch the first, which reads one file's syntax. diagnostics.ts sees to the second. */
const REQUESTS_WITHOUT_DOUBT = ['textDocument/documentSymbol', 'textDocument/diagnostic']

/** One call needs the answers to these at several of its steps. */
const REPEATED_REQUESTS = ['textDocument/definition', 'textDocument/declaration', 'textDocument/references']

export class Session {
  readonly spec: ServerSpec
  #files: ProjectFiles
  readonly #masks = new Map<string, Source>()
  /** The answers of a ready server to `REPEATED_REQUESTS`, by its epoch and the request. */
  readonly #answers = new Map<string, Promise<unknown>>()

  constructor(
    readonly server: LanguageServer,
    readonly inventory: Inventory,
    readonly call: CodeCall,
  ) {
    this.spec = server.spec
    this.#files = new ProjectFiles(inventory, call, {})
  }

  get capabilities(): ServerCapabilities {
    return this.server.connection.capabilities ?? {}
  }

  get unsaved(): Source[] {
    return [...this.#files.unsaved.values()]
  }

  /** Brings the server up to date with the disk and with these texts. */
  async synchronize(texts: Record<string, string>): Promise<void> {
    const {server, spec} = this
    this.#files = new ProjectFiles(this.inventory, this.call, texts)
    await this.#waitUntil(() => server.connection.capabilities !== undefined)
    if (!server.announceChanges(this.inventory.files)) {
      server.connection.stop()
      throw new ServerGone(`The project keeps changing under ${spec.name}`)
    }
    for (const {path, text} of this.unsaved.filter(({path}) => handlesFile(spec, path))) {
      if (server.shownTexts.get(path) !== text) server.filesToShow.add(path)
    }
    // A mask stays from call to call, as each change makes the server check everything anew.
    for (const path of server.maskedFiles) {
      if (this.call.closed.has(tryRealPath(path), path)) await this.#putOnMask(path)
      else server.maskedFiles.delete(path)
    }
    await this.#showChangedFiles()
  }

  /** From here on, the server and this session see these files without their values. */
  async addMasks(paths: string[]): Promise<void> {
    for (const path of paths) await this.#putOnMask(path)
    await this.#showChangedFiles()
  }

  /** For a question that must find every use of a name, also one within a string, and whose answer is only places. */
  async removeMasks(): Promise<void> {
    this.#masks.clear()
    this.server.maskedFiles.clear()
    await this.#showChangedFiles()
  }

  async #putOnMask(path: string): Promise<void> {
    const real = tryRealPath(path)
    const source = await this.unmaskedSourceOf(real)
    if (!source && !existsSync(real)) return
    const text = maskOf(real, source?.text ?? '', this.spec)
    if (this.#masks.get(path)?.text !== text) this.#masks.set(path, new Source(path, text))
    this.server.maskedFiles.add(path)
    if (this.server.shownTexts.get(path) !== text) this.server.filesToShow.add(path)
  }

  async sourceOf(path: string): Promise<Source | null> {
    return this.#masks.get(path) ?? this.unmaskedSourceOf(path)
  }

  unmaskedSourceOf(path: string): Promise<Source | null> {
    return this.#files.sourceOf(path)
  }

  /** Files that are gone or are not text are left out. */
  async sourcesOf(paths: string[]): Promise<Source[]> {
    const sources = await Promise.all(paths.map((path) => this.sourceOf(path)))
    return sources.filter((source) => source !== null)
  }

  /** The file that the call names, made known to the server. */
  async open(path: string): Promise<Source> {
    const source = this.#masks.get(path) ?? (await this.#files.open(path))
    await this.show([source])
    return source
  }

  /** The project's files whose text passes a test. */
  async sourcesWith(test: SourceTest): Promise<Source[]> {
    const isOwn = (path: string): boolean => handlesFile(this.spec, path)
    const seen = (source: Source): Source => this.#masks.get(source.path) ?? source
    return (await this.#files.sourcesWith((source) => test(seen(source)), isOwn)).map(seen)
  }

  /** Returns once the server knows these texts. */
  async show(sources: Source[]): Promise<void> {
    await this.inBatches(sources, async (source) => {
      if (this.spec.indexesOnOpen) await this.waitForPushedDiagnostics(source)
      else await this.#open(source)
    })
  }

  async inBatches<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    for (let start = 0; start < items.length; start += BATCH_SIZE) {
      this.call.softDeadline.throwIfAborted()
      if (this.spec.indexesOnOpen) this.#closeSurplusDocuments()
      await Promise.all(items.slice(start, start + BATCH_SIZE).map(work))
    }
  }

  /** Waits for diagnostics that the server has made since anything last changed. */
  async waitForPushedDiagnostics(source: Source): Promise<OpenDocument> {
    const opened = await this.#open(source)
    // Other work of the same batch may send the file again, and then the former version gets no push.
    const current = (): OpenDocument => this.server.documents.get(source.path) ?? opened
    if (current().changeCountWhenSent < this.server.changeCount) await this.#send(current().source)
    await this.#waitUntil(() => current().pushed !== undefined)
    return current()
  }

  whenReady(): Promise<void> {
    return this.#waitUntil(() => this.server.connection.isReady)
  }

  readonly request = async <Result>(method: string, params: object): Promise<Result> => {
    try {
      return await this.server.connection.request<Result>(method, params, this.call.softDeadline)
    } finally {
      if (!REQUESTS_WITHOUT_DOUBT.includes(method)) this.doubtIfFaulty()
    }
  }

  doubtIfFaulty(): void {
    const {faultNotice} = this.server
    if (faultNotice) this.call.doubts.add(faultNotice)
  }

  async requestAt<Result>(method: string, {source, start}: Span, params: object = {}): Promise<Result> {
    await this.show([source])
    const position = source.positionOf(start, this.spec.countsCodePoints)
    const send = (): Promise<Result> => this.request(method, {textDocument: {uri: source.uri}, position, ...params})
    const {isReady, epoch} = this.server.connection
    if (!isReady || !REPEATED_REQUESTS.includes(method)) return send()
    const key = `${epoch} ${method} ${source.path}:${start} ${JSON.stringify(params)}`
    if (!this.#answers.has(key)) this.#answers.set(key, send())
    return this.#answers.get(key) as Promise<Result>
  }

  /** Has a ready server start on one of the `REPEATED_REQUESTS`. A failure is dealt with where the answer is needed. */
  requestEarly(method: string, at: Span, params?: object): void {
    if (this.server.connection.isReady) this.requestAt(method, at, params).catch(() => {})
  }

  /** Asks for locations. Those in a file that is gone are dropped. */
  async spansAt(method: string, at: Span, params?: object): Promise<Span[]> {
    const sources = new Map<string, Source | null>()
    const spans: Span[] = []
    for (const {uri, range} of await this.#locationsAt(method, at, params)) {
      if (!sources.has(uri)) sources.set(uri, await this.sourceAt(uri))
      const source = sources.get(uri)
      if (source) spans.push(this.spanOf(source, range))
    }
    return sortedSpans(spans)
  }

  /** Asks for locations, and gives their files as the server spells them. */
  async filesAt(method: string, at: Span): Promise<string[]> {
    const locations = await this.#locationsAt(method, at)
    return locations.filter(({uri}) => uri.startsWith('file:')).map(({uri}) => fileURLToPath(uri))
  }

  async #locationsAt(method: string, at: Span, params?: object): Promise<Location[]> {
    const answer = await this.requestAt<Location | (Location | LocationLink)[] | null>(method, at, params)
    return [answer ?? []]
      .flat()
      .map((location) =>
        'uri' in location ? location : {uri: location.targetUri, range: location.targetSelectionRange},
      )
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

  #waitUntil(condition: () => boolean): Promise<void> {
    return this.server.connection.waitUntil(condition, this.call.softDeadline)
  }

  async #showChangedFiles(): Promise<void> {
    const {server} = this
    for (const [path, text] of server.shownTexts) {
      if ((this.#cachedSourceOf(path) ?? (await this.sourceOf(path)))?.text !== text) server.filesToShow.add(path)
    }
    if (server.filesToShow.size === 0) return
    server.changeCount++
    const sources: Source[] = []
    for (const path of server.filesToShow) {
      const source = await this.sourceOf(path)
      if (source && (handlesFile(this.spec, path) || this.#masks.has(path))) {
        sources.push(source)
        continue
      }
      const document = server.documents.get(path)
      if (document) server.close(document)
      server.shownTexts.delete(path)
    }
    // All texts go out before any is waited for, as one file may include another.
    for (const source of sources) await this.#open(source)
    // What the server pushes for one of them may be from before it had the next.
    if (sources.length > 1) server.changeCount++
    await this.show(sources.filter(({path}) => handlesFile(this.spec, path)))
    server.filesToShow.clear()
  }

  #cachedSourceOf(path: string): Source | null | undefined {
    return this.#masks.get(path) ?? this.#files.cachedSourceOf(path)
  }

  /** A text that was read before its file was masked must not undo the mask. */
  async #open(given: Source): Promise<OpenDocument> {
    const source = this.#masks.get(given.path) ?? given
    const document = this.server.documents.get(source.path)
    return document?.source.text === source.text ? document : this.#send(source)
  }

  async #send(source: Source): Promise<OpenDocument> {
    const former = this.server.documents.get(source.path)
    // Where pushes have no version, the push for the former text would be taken for the answer to this one.
    if (former && this.spec.pushesWithoutVersion) await this.#waitUntil(() => former.pushed !== undefined)
    return this.server.send(source)
  }

  #closeSurplusDocuments(): void {
    const idle = [...this.server.documents.values()].filter(
      ({source, pushed}) => pushed && !this.#files.unsaved.has(source.path) && !this.#masks.has(source.path),
    )
    for (const document of idle.slice(0, -MAX_PARSED)) this.server.close(document)
  }
}
