const PIECE = /[^\n]{1,32}(?:\r?\n)?|\n/gu

/**
 * The places where a page of text may end: each line end, and also within the first line when that starts the page,
 * so that a line longer than the budget can be read in parts. Joined, the pieces are the text.
 */
export function toPieces(text: string, {isWhole, startsPage}: {isWhole: boolean; startsPage: boolean}): string[] {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? []
  const opening = startsPage ? (lines.shift()?.match(PIECE) ?? []) : []
  if (!isWhole && !lines.at(-1)?.endsWith('\n')) lines.pop()
  return [...opening, ...lines]
}
