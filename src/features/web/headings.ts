import {clip} from '../../base/wording.ts'

export interface Heading {
  level: number
  text: string
  /** To pass as `offset`. */
  offset: number
}

/** Only the start of a heading is shown. A repetition without a bound could overflow the stack on a very long line. */
const FENCE_OR_HEADING = /^(?:(`{3,2000})[^`\n]{0,2000}$| {0,2000}(#{1,6}) (.{1,2000}))/gm

const LONGEST_LINE_BYTES = 270

/** The headings of Markdown from an offset on. The deepest are left out until the list takes at most so many bytes. */
export function headingsOf(markdown: string, from: number, maxBytes: number): Heading[] {
  let headings: Heading[] = []
  let fence: string | undefined
  // For each level, the bytes of the list that goes down to it. Once that is full, no more of that level can be shown.
  const listSizes = [0, 0, 0, 0, 0, 0, 0]
  const isFull = (level: number): boolean => (listSizes[level] ?? 0) > maxBytes + LONGEST_LINE_BYTES
  for (const {1: ticks, 2: marks, 3: text = '', index} of markdown.matchAll(FENCE_OR_HEADING)) {
    if (ticks !== undefined && (fence === undefined || ticks.length >= fence.length))
      fence = fence === undefined ? ticks : undefined
    if (marks === undefined || fence !== undefined || index < from || isFull(marks.length)) continue
    const withoutLinks = text.replace(/\[([^\]]{0,200})\]\([^)]{0,500}\)/g, '$1')
    const heading = {level: marks.length, text: clip(withoutLinks, 80), offset: index}
    headings.push(heading)
    const bytes = Buffer.byteLength(headingLines([heading]))
    for (let level = heading.level; level <= 6; level++) listSizes[level] = (listSizes[level] ?? 0) + bytes
    if (isFull(1)) break
  }
  const size = (): number => Buffer.byteLength(headingLines(headings))
  for (let level = 6; level > 1 && size() > maxBytes; level--) {
    const shallower = headings.filter((heading) => heading.level < level)
    if (shallower.length > 1) headings = shallower
  }
  while (size() > maxBytes) headings = headings.slice(0, Math.floor(headings.length * 0.8))
  return headings
}

export const headingLines = (headings: Heading[]): string =>
  headings.map(({level, text, offset}) => `${offset}: ${'#'.repeat(level)} ${text}\n`).join('')

/** For a PDF, whose text has no headings: some of its pages, evenly spread. */
export function pagesOf(text: string, from: number, maxBytes: number): Heading[] {
  const pages = [...text.matchAll(/^\[(page \d+)\]$/gm)].filter(({index}) => index >= from)
  const step = Math.ceil((pages.length * 24) / maxBytes)
  return pages
    .filter((_, number) => number % step === 0)
    .map(({1: text = '', index}) => ({level: 1, text, offset: index}))
}
