// A `DiskView` has the files as they are before a `PathMove`, or as they will be after it, so that a reference can be
// resolved in both before anything is moved. It learns nothing of what lies outside the roots.
import {readFileSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'
import {tryEntryAt} from '../../../base/entries.ts'
import {ancestry, isWithin, tryRealPath} from '../../../base/paths.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import {afterMove, beforeMove, type PathMove} from './path-move.ts'

const MAX_SETTINGS_BYTES = 1_000_000

type EntryKind = 'file' | 'folder'

export class DiskView {
  readonly #realFolders = new Map<string, string>()
  readonly #kinds = new Map<string, EntryKind | undefined>()
  readonly #texts = new Map<string, string | undefined>()

  constructor(
    readonly move: PathMove,
    readonly boundary: Boundary,
    /** The folder of the project, above which no name is searched for. */
    private readonly top: string,
    /** For the view after the move: the new text of each file that is edited, by its old path. */
    private readonly edited?: Map<string, string>,
  ) {}

  /** Where a path from before the move lies in this view. */
  follow(path: string): string {
    return this.edited ? afterMove(this.move, path) : path
  }

  /** The folders from a file's own up to that of the project, nearest first. */
  foldersAbove(path: string): string[] {
    const [own = '/', ...others] = ancestry(dirname(path))
    return [own, ...others.filter((folder) => isWithin(this.top, folder))]
  }

  /** The first of these paths at which there is something, with the links to its folder resolved. */
  find(paths: string[], kind?: EntryKind): string | undefined {
    for (const path of paths) {
      const real = this.#realEntryOf(path)
      const found = this.#kindOf(real)
      if (found && (kind === undefined || found === kind)) return real
    }
    return undefined
  }

  /** The same for what a file names beyond doubt. Outside the roots, that is taken to exist. */
  findNamed(paths: string[], kind?: EntryKind): string | undefined {
    const [first] = paths
    const isOutside = first !== undefined && !this.boundary.contains(this.#realEntryOf(first))
    return isOutside ? first : this.find(paths, kind)
  }

  /** The text of a file with a project's settings, unless that is closed to the call. */
  readSettings(path: string): string | undefined {
    if (!this.#texts.has(path)) {
      const file = this.find([path], 'file')
      this.#texts.set(path, file && this.#read(this.#onDisk(file)))
    }
    return this.#texts.get(path)
  }

  #read(path: string): string | undefined {
    const stats = tryEntryAt(path)
    if (!stats?.isFile() || stats.size > MAX_SETTINGS_BYTES || this.boundary.secrets.has(path)) return undefined
    try {
      return this.edited?.get(path) ?? readFileSync(path, 'utf8')
    } catch {
      return undefined
    }
  }

  #onDisk(path: string): string {
    return this.edited ? beforeMove(this.move, path) : path
  }

  #realEntryOf(path: string): string {
    const folder = dirname(path)
    const real = this.#realFolders.get(folder) ?? tryRealPath(folder)
    this.#realFolders.set(folder, real)
    // A way through a link that moves is lost with that link.
    const leadsThroughMoved = isWithin(this.move.from, path) && this.boundary.contains(real)
    return leadsThroughMoved ? path : join(real, basename(path))
  }

  #kindOf(path: string): EntryKind | undefined {
    if (!this.#kinds.has(path)) this.#kinds.set(path, this.#lookAt(path))
    return this.#kinds.get(path)
  }

  #lookAt(path: string): EntryKind | undefined {
    if (!this.boundary.contains(path) || (this.edited && isWithin(this.move.from, path))) return undefined
    if (this.edited && isWithin(path, dirname(this.move.to))) return 'folder'
    const stats = tryEntryAt(this.#onDisk(path))
    return stats && (stats.isDirectory() ? 'folder' : 'file')
  }
}
