import {asPrefix} from './paths.ts'

export interface Visit<Entry> {
  path: string
  entry: Entry
  /** 1 for the entries of the top folder. */
  depth: number
  /** All the entries of its folder. */
  siblings: Entry[]
}

/**
 * Visits the entries of a folder, and those of each folder that the caller enters, right after that folder. `list`
 * gives a folder's entries in the order wanted, and decides what becomes of one that cannot be read.
 */
export class FolderWalk<Entry extends {name: string}> {
  readonly #open: {prefix: string; entries: Entry[]; next: number}[] = []

  constructor(
    top: string,
    private readonly list: (folder: string) => Entry[],
  ) {
    this.enter(top)
  }

  enter(folder: string): void {
    this.#open.push({prefix: asPrefix(folder), entries: this.list(folder), next: 0})
  }

  *[Symbol.iterator](): Generator<Visit<Entry>> {
    for (let folder = this.#open.at(-1); folder; folder = this.#open.at(-1)) {
      const entry = folder.entries[folder.next++]
      if (entry) yield {path: folder.prefix + entry.name, entry, depth: this.#open.length, siblings: folder.entries}
      else this.#open.pop()
    }
  }
}

/** By code unit, so that the order is the same in every locale. */
export const byName = (a: {name: string}, b: {name: string}): number => (a.name < b.name ? -1 : 1)
