/** Keeps the first so many items by path, from any number that arrive in any order, in bounded memory. */
export class FirstSorted<Item extends {path: string}> {
  #items: Item[] = []
  #lastKept: string | undefined
  readonly #accepted = new WeakSet<Item>()

  /** `accepts` is a check too costly to make for every item. It is made only for those that would be kept. */
  constructor(
    private readonly capacity: number,
    private readonly accepts: (item: Item) => boolean = () => true,
  ) {}

  /** Whether it is already certain that this path will not be among the first. */
  isTooLate(path: string): boolean {
    return this.#lastKept !== undefined && path > this.#lastKept
  }

  add(item: Item): void {
    if (this.isTooLate(item.path)) return
    this.#items.push(item)
    if (this.#items.length > 2 * this.capacity) this.#lastKept = this.sorted()[this.capacity - 1]?.path
  }

  sorted(): Item[] {
    const kept: Item[] = []
    for (const item of this.#items.sort(byPath)) {
      if (kept.length === this.capacity) break
      if (!this.#accepted.has(item) && !this.accepts(item)) continue
      this.#accepted.add(item)
      kept.push(item)
    }
    this.#items = kept
    return kept
  }
}

/** By code unit, so that the order is the same in every locale. */
export const byPath = (a: {path: string}, b: {path: string}): number => (a.path < b.path ? -1 : Number(a.path > b.path))
