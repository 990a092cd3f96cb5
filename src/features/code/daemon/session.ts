// One call's turn with a server. It sees the disk, with the caller's unsaved text laid over it.
import {fileURLToPath} from 'node:url'
import type {Location, LocationLink, Range, ServerCapabilities} from 'vscode-languageserver-protocol'
import {isToolError, ToolError} from '../../../base/errors.ts'
import type {Folders} from '../../../base/folders.ts'
import {isWithin, tryRealPath} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import type {CodeCaller} from '../protocol/operations.ts'
import {MAX_SOURCE_BYTES} from './disk-file.ts'
import {ServerGone} from './failures.ts'
import type {Inventory} from './inventory.ts'
import type {LanguageServer, OpenDocument} from './server.ts'
import {Source, type Span, sortedSpans} from './source.ts'

/** How many files a server works on at once. */
const BATCH_SIZE = 16

/** With a server that keeps each open file parsed, the files beyond this number are closed. */
const MAX_PARSED = 32

/** What the sessions of one call share. */
export interface SessionCall {
  caller: CodeCaller
  folders: Folders
  /** Aborts when it is time to answer with what there is. */
  softDeadline: AbortSignal
  /** Why the answer may be incomplete. */
  doubts: Set<string>
  /** The guessed encoding of each file that the call has read in one. */
  guesses: Map<string, string>
  /** A path as the caller knows it. */
  showPath(path: string): string
}

export class Session {
  readonly spec: ServerSpec
  /** The unsaved texts, by path. */
  #overlay = new Map<string, Source>()

  constructor(
    readonly server: LanguageServer,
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
    await this.#waitUntil(() => server.connection.capabilities !== undefined)
    if (!server.announceChanges(this.inventory.files)) {
      server.connection.stop()
      throw new ServerGone(`The project keeps changing under ${spec.name}`)
    }
    for (const {path, text} of this.unsaved.filter(({path}) => handlesFile(spec, path))) {
      if (server.shownTexts.get(path) !== text) server.filesToShow.add(path)
    }
    for (const [path, text] of server.shownTexts) {
      if ((this.#cachedSourceOf(path) ?? (await this.sourceOf(path)))?.text !== text) server.filesToShow.add(path)
    }
    if (server.filesToShow.size > 0) await this.#showChangedFiles()
  }

  async sourceOf(path: string): Promise<Source | null> {
    const source = this.#overlay.get(path) ?? (await this.inventory.sourceOf(path))
    if (source) this.#noteIfGuessed(source)
    return source
  }

  #noteIfGuessed({path, guessedEncoding}: Source): void {
    if (guessedEncoding !== undefined) this.call.guesses.set(path, guessedEncoding)
  }

  /** Files that are gone or are not text are left out. */
  async sourcesOf(paths: string[]): Promise<Source[]> {
    const sources = await Promise.all(paths.map((path) => this.sourceOf(path)))
    return sources.filter((source) => source !== null)
  }

  /** The file that the call names, made known to the server. */
  async open(path: string): Promise<Source> {
    const source = await this.sourceOf(path)
    if (!source) {
      const message = `${inline(this.call.showPath(path))} is not text, or has over ${MAX_SOURCE_BYTES / 1e6} MB`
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
      const cached = this.#cachedSourceOf(path)
      const source = cached === undefined ? await this.sourceOf(path) : cached
      if (!source) this.#doubtIfTooLarge(path)
      else if (test(source.text)) found.push(source)
    }
    for (const source of found) this.#noteIfGuessed(source)
    return found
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
    let document = await this.#open(source)
    if (document.changeCountWhenSent < this.server.changeCount) document = await this.#send(source)
    await this.#waitUntil(() => document.pushed !== undefined)
    return document
  }

  whenReady(): Promise<void> {
    return this.#waitUntil(() => this.server.connection.isReady)
  }

  readonly request = <Result>(method: string, params: object): Promise<Result> =>
    this.server.connection.request<Result>(method, params, this.call.softDeadline)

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
      const {uri, range} =
        'uri' in location ? location : {uri: location.targetUri, range: location.targetSelectionRange}
      if (!sources.has(uri)) sources.set(uri, await this.sourceAt(uri))
      const source = sources.get(uri)
      if (source) spans.push(this.spanOf(source, range))
    }
    return sortedSpans(spans)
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

  #waitUntil(condition: () => boolean): Promise<void> {
    return this.server.connection.waitUntil(condition, this.call.softDeadline)
  }

  #doubtIfTooLarge(path: string): void {
    const size = this.inventory.files.get(path)?.size ?? 0
    if (size > MAX_SOURCE_BYTES && handlesFile(this.spec, path))
      this.call.doubts.add(`${inline(this.call.showPath(path))} is too large to be checked`)
  }

  async #showChangedFiles(): Promise<void> {
    const {server} = this
    server.changeCount++
    const sources: Source[] = []
    for (const path of server.filesToShow) {
      const source = await this.sourceOf(path)
      if (source) {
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
    await this.show(sources)
    server.filesToShow.clear()
  }

  /** Undefined if the file has yet to be read. It saves an `await`, which counts over thousands of files. */
  #cachedSourceOf(path: string): Source | null | undefined {
    return this.#overlay.get(path) ?? this.inventory.files.get(path)?.source
  }

  async #open(source: Source): Promise<OpenDocument> {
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
      ({source, pushed}) => pushed && !this.#overlay.has(source.path),
    )
    for (const document of idle.slice(0, -MAX_PARSED)) this.server.close(document)
  }
}
