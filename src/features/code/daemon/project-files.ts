// The files of a project as one call sees them: the disk, with the caller's unsaved text laid over it.
import {checkDeadline} from '../../../base/deadline.ts'
import {ToolError} from '../../../base/errors.ts'
import {isWithin} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import {MAX_SOURCE_BYTES} from './disk-file.ts'
import type {Inventory} from './inventory.ts'
import type {SessionCall} from './session.ts'
import {Source} from './source.ts'

export class ProjectFiles {
  readonly #overlay: Map<string, Source>

  constructor(
    readonly inventory: Inventory,
    readonly call: SessionCall,
  ) {
    const within = Object.entries(call.caller.unsaved).filter(([path]) => isWithin(inventory.folder, path))
    this.#overlay = new Map(within.map(([path, text]) => [path, new Source(path, text)]))
  }

  get paths(): string[] {
    const neverSaved = [...this.#overlay.keys()].filter((path) => !this.inventory.files.has(path))
    return [...this.inventory.files.keys(), ...neverSaved]
  }

  /** Null for a file that is gone, or is not text. */
  async sourceOf(path: string): Promise<Source | null> {
    const source = this.#overlay.get(path) ?? (await this.inventory.sourceOf(path))
    if (source?.guessedEncoding !== undefined) this.call.guesses.set(path, source.guessedEncoding)
    return source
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
      await checkDeadline(this.call.softDeadline)
      const source = await this.sourceOf(path)
      if (source && test(source)) found.push(source)
      if (!source && isCode(path) && (this.inventory.files.get(path)?.size ?? 0) > MAX_SOURCE_BYTES)
        this.doubtLargeFile(path)
    }
    return found
  }

  doubtLargeFile(path: string): void {
    if (!this.call.closed.has(path))
      this.call.doubts.add(`${inline(this.call.showPath(path))} is too large to be checked`)
  }
}
