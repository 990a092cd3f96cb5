import {differences, sharedLength} from './differences.ts'

/** Puts `text` in the place of a range. */
export interface Splice {
  start: number
  end: number
  text: string
}

/** The splices are in order, and do not overlap. */
export function applySplices(text: string, splices: Splice[]): string {
  const pieces = splices.map((splice, index) => text.slice(splices[index - 1]?.end ?? 0, splice.start) + splice.text)
  return pieces.join('') + text.slice(splices.at(-1)?.end ?? 0)
}

/** What a view hides: which kind of line end stands there, or which invalid bytes. */
const OPAQUE = /[\n\ufffd]/g

/**
 * The smallest splices that turn one text into another. What the two share is not rewritten, and so keeps its line
 * ends and its invalid bytes.
 */
export function* splicesBetween(before: string, after: string): Generator<Splice> {
  for (const {oldStart, oldEnd, newStart, newEnd} of differences(before, after)) {
    yield* withinLines(oldStart, before.slice(oldStart, oldEnd), after.slice(newStart, newEnd))
  }
}

function* withinLines(offset: number, before: string, after: string): Generator<Splice> {
  if (before.match(OPAQUE)?.join('') !== after.match(OPAQUE)?.join(''))
    return yield* trimCommonEnds(offset, before, after)
  const replacements = after.split(OPAQUE)
  let start = offset
  for (const [index, part] of before.split(OPAQUE).entries()) {
    yield* trimCommonEnds(start, part, replacements[index] ?? '')
    start += part.length + 1
  }
}

const isLowSurrogate = (text: string, index: number): boolean => (text.charCodeAt(index) & 0xfc00) === 0xdc00

function trimCommonEnds(offset: number, before: string, after: string): Splice[] {
  if (before === after) return []
  let prefix = sharedLength(before, 0, after, 0)
  if (isLowSurrogate(after, prefix)) prefix--
  let suffix = 0
  const most = Math.min(before.length, after.length) - prefix
  while (suffix < most && before[before.length - 1 - suffix] === after[after.length - 1 - suffix]) suffix++
  if (isLowSurrogate(after, after.length - suffix)) suffix--
  return [
    {start: offset + prefix, end: offset + before.length - suffix, text: after.slice(prefix, after.length - suffix)},
  ]
}
