// The files of a project as one call sees them: the disk, with the caller's unsaved text laid over it.
import {checkDeadline} from '../../../base/deadline.ts'
import {ToolError} from '../../../base/errors.ts'
import {isWithin} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import type {CodeCall} from './call.ts'
import {MAX_SOURCE_BYTES} from './disk-file.ts'
import type {Inventory} from './inventory.ts'
import {Source, type SourceTest} from './source.ts'

export type PathTest = (path: string) => boolean

export class ProjectFiles {
  /** By path. */
  readonly unsaved: Map<string, Source>

  constructor(
    readonly inventory: Inventory,
    readonly call: CodeCall,
    texts = call.caller.unsaved,
  ) {
    const within = Object.entries(texts).filter(([path]) => isWithin(inventory.folder, path))
    this.unsaved = new Map(within.map(([path, text]) => [path, new Source(path, text)]))
  }

  get paths(): string[] {
    return [...this.inventory.files.keys(), ...this.#neverSaved.map(({path}) => path)]
  }

  get closedPaths(): string[] {
    const {closed} = this.call
    return [
      ...closed.listedIn(this.inventory),
      ...this.#neverSaved.map(({path}) => path).filter((path) => closed.has(path)),
    ]
  }

  get #neverSaved(): Source[] {
    return [...this.unsaved.values()].filter(({path}) => !this.inventory.files.has(path))
  }

  /** Null for a file that is gone, or is not text. */
  async sourceOf(path: string): Promise<Source | null> {
    const source = this.unsaved.get(path) ?? (await this.inventory.sourceOf(path))
    if (source) this.#noteIfGuessed(source)
    return source
  }

  /** Undefined if the file has yet to be read. */
  cachedSourceOf(path: string): Source | null | undefined {
    return this.unsaved.get(path) ?? this.inventory.files.get(path)?.source
  }

  #noteIfGuessed({path, guessedEncoding}: Source): void {
    if (guessedEncoding !== undefined) this.call.guesses.set(path, guessedEncoding)
  }

  /** The file that the call names. */
  async open(path: string): Promise<Source> {
    const source = await this.sourceOf(path)
    if (source) return source
    const message = `${inline(this.call.showPath(path))} is not text, or has over ${MAX_SOURCE_BYTES / 1e6} MB`
    throw new ToolError('invalid_input', message, 'Call read_file to see what it is.')
  }

  /** The files whose text passes a test. One that is too large is a doubt, if `isCode` says that it matters. */
  sourcesWith(test: SourceTest, isCode: PathTest): Promise<Source[]> {
    return this.#search(test, () => true, isCode)
  }

  /** The same among some files, which all matter. No other file is read. */
  sourcesAmong(isIncluded: PathTest, test: SourceTest): Promise<Source[]> {
    return this.#search(test, isIncluded, isIncluded)
  }

  /** Over thousands of files, an `await` for each would count, and so would a test of each path. */
  async #search(test: SourceTest, isIncluded: PathTest, isCode: PathTest): Promise<Source[]> {
    const found: Source[] = []
    for (const {path, size, source: saved} of this.inventory.files.values()) {
      let source = this.unsaved.get(path) ?? saved
      if (source === undefined && isIncluded(path)) {
        await checkDeadline(this.call.softDeadline)
        source = await this.sourceOf(path)
      }
      if (source && test(source) && isIncluded(path)) found.push(source)
      if (!source && size > MAX_SOURCE_BYTES && isCode(path)) this.doubtLargeFile(path)
    }
    found.push(...this.#neverSaved.filter((source) => isIncluded(source.path) && test(source)))
    for (const source of found) this.#noteIfGuessed(source)
    return found
  }

  doubtLargeFile(path: string): void {
    if (!this.call.closed.has(path))
      this.call.doubts.add(`${inline(this.call.showPath(path))} is too large to be checked`)
  }
}
