import type {Answer, Pageable} from '../answer.ts'
import {head, linesWithEnds} from '../wording.ts'
import type {Page} from './page.ts'

const PIECE = /[^\n]{1,32}(?:\r?\n)?|\n/gu

/**
 * The places where a page of text may end: each line end, and also within the first line when that starts the page,
 * so that a line longer than the budget can be read in parts. Joined, the pieces are the text.
 */
export function toPieces(text: string, {isWhole, startsPage}: {isWhole: boolean; startsPage: boolean}): string[] {
  const lines = linesWithEnds(text)
  const opening = startsPage ? (lines.shift()?.match(PIECE) ?? []) : []
  if (!isWhole && !lines.at(-1)?.endsWith('\n')) lines.pop()
  return [...opening, ...lines]
}

/** The candidates for a page of a text that continues by `offset`, which counts UTF-16 units. */
export function textPage(text: string, offset: number, budget: number): Page<string> {
  const ahead = head(text.slice(offset), budget + 2)
  const isWhole = offset + ahead.length >= text.length
  return {items: toPieces(ahead, {isWhole, startsPage: true}), offset, rest: isWhole ? 'none' : 'more'}
}

/** For a text that no further call can page through: as many of its first lines as fit. */
export function cutToFit(text: string, answer: (shown: string) => Omit<Answer, 'content'>): Pageable {
  const pieces = toPieces(text, {isWhole: true, startsPage: true})
  return {
    itemCount: pieces.length,
    withFirst(count) {
      const content = pieces.slice(0, count).join('')
      const truncated = count < pieces.length
      return {...answer(content), content, truncated, warnings: truncated ? ['The text is cut to the budget.'] : []}
    },
  }
}

const LENGTH_STEP = 40

/** For the output of programs, which loses its middle: the answer for the greatest length of each that fits. */
export const shortenedToFit = (budget: number, answer: (length: number) => Answer): Pageable => ({
  itemCount: Math.max(1, Math.floor(budget / LENGTH_STEP)),
  withFirst: (steps) => answer(steps * LENGTH_STEP),
})
