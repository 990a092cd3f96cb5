import {head} from '../../base/wording.ts'

const HIGH_SURROGATE = /[\ud800-\udbff]/g

export const codePoints = (text: string): number => text.length - (text.match(HIGH_SURROGATE)?.length ?? 0)

/** Moves forward through text of any size, holding little more than what is asked for. */
export class TextCursor {
  line = 1
  /** UTF-16 units from the start of the text. */
  position = 0
  /** Code points from the start of the line, counted from 1. Only `skipInLine` advances it. */
  column = 1
  #ahead = ''
  #atLineStart = true
  readonly #chunks: AsyncIterator<string>

  private constructor(chunks: AsyncIterable<string>) {
    this.#chunks = chunks[Symbol.asyncIterator]()
  }

  /** Lends a cursor, then stops the source wherever it is. */
  static async over<T>(chunks: AsyncIterable<string>, use: (cursor: TextCursor) => Promise<T>): Promise<T> {
    const cursor = new TextCursor(chunks)
    try {
      return await use(cursor)
    } finally {
      await cursor.#chunks.return?.()
    }
  }

  /** Up to `length` units of what follows, and whether the text ends with them. */
  async peek(length: number): Promise<{text: string; isWhole: boolean}> {
    while (this.#ahead.length <= length) {
      if (!(await this.#fill())) break
    }
    return {text: head(this.#ahead, length), isWhole: this.#ahead.length <= length}
  }

  /** Stops at the start of that line, or at the end of the text. */
  async skipToLine(line: number): Promise<void> {
    while (this.line < line && (this.#ahead !== '' || (await this.#fill()))) this.#advance(this.#ahead.length, line)
  }

  async skip(length: number): Promise<void> {
    const target = this.position + length
    while (this.position < target && (this.#ahead !== '' || (await this.#fill()))) {
      this.#advance(Math.min(this.#ahead.length, target - this.position))
    }
  }

  /** Skips up to `amount`, in the units of `measure`, but not past the end of the line. Returns how much that was. */
  async skipInLine(amount: number, measure: (text: string) => number): Promise<number> {
    let skipped = 0
    while (skipped < amount) {
      const {text} = await this.peek(65_536)
      const available = text.split(/\r?\n|\r$/, 1)[0] ?? ''
      const part = longestPrefix(available, amount - skipped, measure)
      if (part === '') break
      skipped += measure(part)
      this.column += codePoints(part)
      this.#advance(part.length)
    }
    return skipped
  }

  /** Reads to the end, and returns the number of lines in the whole text. */
  async countLines(): Promise<number> {
    await this.skipToLine(Number.POSITIVE_INFINITY)
    return this.#atLineStart ? this.line - 1 : this.line
  }

  async #fill(): Promise<boolean> {
    const next = await this.#chunks.next()
    if (!next.done) this.#ahead += next.value
    return !next.done
  }

  /** Drops `length` units, or fewer if line `stopLine` starts among them. */
  #advance(length: number, stopLine = Number.POSITIVE_INFINITY): void {
    const text = this.#ahead
    let end = length
    for (let newline = text.indexOf('\n'); newline !== -1 && newline < end; newline = text.indexOf('\n', newline + 1)) {
      this.column = 1
      if (++this.line === stopLine) end = newline + 1
    }
    if (end > 0) this.#atLineStart = text[end - 1] === '\n'
    this.position += end
    this.#ahead = text.slice(end)
  }
}

/** The longest start of the text that measures at most `amount`. */
export function longestPrefix(text: string, amount: number, measure: (text: string) => number): string {
  if (measure(text) <= amount) return text
  let fitting = 0
  let tooLong = text.length
  while (tooLong - fitting > 1) {
    const middle = (fitting + tooLong) >>> 1
    if (measure(head(text, middle)) <= amount) fitting = middle
    else tooLong = middle
  }
  return head(text, fitting)
}
