// Where the paths in links lead. Notes hold links by the hundred thousand, so the disk is asked as seldom as can be.
import {asPrefix, tryRealPath} from '../../../base/paths.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import type {NoteFile} from './files.ts'

const MAX_REMEMBERED = 20_000

export class LinkPaths {
  /** These are known to be no symbolic links. */
  readonly #notes: Set<string>
  /** By the folder that a path starts from, and the path. */
  readonly #realPaths = new Map<string, string>()

  constructor(
    notes: NoteFile[],
    private readonly boundary: Boundary,
  ) {
    this.#notes = new Set(notes.map(({real}) => real))
  }

  /** The real path, whether or not anything is there. */
  resolve(path: string, folder: string): string {
    const nameStart = path.lastIndexOf('/') + 1
    const note = asPrefix(this.#lookUp(path.slice(0, nameStart), folder)) + path.slice(nameStart)
    return this.#notes.has(note) ? note : this.#lookUp(path, folder)
  }

  #lookUp(path: string, folder: string): string {
    const key = `${folder}\0${path}`
    let real = this.#realPaths.get(key)
    if (real === undefined) {
      real = tryRealPath(this.boundary.absolute(path, folder))
      if (this.#realPaths.size === MAX_REMEMBERED) this.#realPaths.clear()
      // A string that is cut from the text of a file would keep all of that text in memory.
      this.#realPaths.set(structuredClone(key), real)
    }
    return real
  }
}
