import {ancestry} from '../../base/paths.ts'

/** Paths that can be asked about in a time that does not grow with their number. */
export class PathSet {
  readonly #paths = new Set<string>()
  readonly #withAncestors = new Set<string>()

  constructor(paths: Iterable<string> = []) {
    for (const path of paths) this.add(path)
  }

  add(path: string): void {
    this.#paths.add(path)
    for (const folder of ancestry(path)) this.#withAncestors.add(folder)
  }

  /** Whether the path is one of them, or lies in one. */
  covers(path: string): boolean {
    return this.#paths.size > 0 && [...ancestry(path)].some((folder) => this.#paths.has(folder))
  }

  /** Whether it is, holds or lies in one of them. */
  overlaps(path: string): boolean {
    return this.#withAncestors.has(path) || this.covers(path)
  }
}
