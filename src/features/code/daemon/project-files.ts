// The files of a project as one call sees them: the disk, with the caller's unsaved text laid over it.
import {checkDeadline} from '../../../base/deadline.ts'
import {ToolError} from '../../../base/errors.ts'
import {isWithin} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import type {CodeCall} from './call.ts'
import {MAX_SOURCE_BYTES} from './disk-file.ts'
import type {Inventory} from './inventory.ts'
import {Source} from './source.ts'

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
    const neverSaved = [...this.unsaved.keys()].filter((path) => !this.inventory.files.has(path))
    return [...this.inventory.files.keys(), ...neverSaved]
  }

  /** Null for a file that is gone, or is not text. */
  async sourceOf(path: string): Promise<Source | null> {
    const source = this.unsaved.get(path) ?? (await this.inventory.sourceOf(path))
    if (source) this.#noteIfGuessed(source)
    return source
  }

  /** Undefined if the file has yet to be read. It saves an `await`, which counts over thousands of files. */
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
  async sourcesWith(test: (source: Source) => boolean, isCode: (path: string) => boolean): Promise<Source[]> {
    const found: Source[] = []
    for (const path of this.paths) {
      const cached = this.cachedSourceOf(path)
      if (cached === undefined) await checkDeadline(this.call.softDeadline)
      const source = cached === undefined ? await this.sourceOf(path) : cached
      if (source && test(source)) found.push(source)
      if (!source && isCode(path) && (this.inventory.files.get(path)?.size ?? 0) > MAX_SOURCE_BYTES)
        this.doubtLargeFile(path)
    }
    for (const source of found) this.#noteIfGuessed(source)
    return found
  }

  doubtLargeFile(path: string): void {
    if (!this.call.closed.has(path))
      this.call.doubts.add(`${inline(this.call.showPath(path))} is too large to be checked`)
  }
}
