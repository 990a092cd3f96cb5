import {diffLines} from 'diff'

/** Whole lines that differ, as offsets into the old and the new text. */
export interface Difference {
  oldStart: number
  oldEnd: number
  newStart: number
  newEnd: number
}

/** The shortest diff can take the length of the texts times the number of edits, so all three are limited. */
const SHORTEST_UP_TO = {length: 1_200_000, edits: 1000, work: 300_000_000}

const MAX_LOOKAHEAD_LINES = 20_000

export const lineEnd = (text: string, start: number): number => text.indexOf('\n', start) + 1 || text.length

/** In order, and in time linear in the length of the texts. */
export function* differences(before: string, after: string): Generator<Difference> {
  const length = before.length + after.length
  const maxEditLength = Math.min(SHORTEST_UP_TO.edits, Math.floor(SHORTEST_UP_TO.work / length))
  const parts = length <= SHORTEST_UP_TO.length ? diffLines(before, after, {maxEditLength}) : undefined
  if (!parts) return yield* nearestResumptions(before, after)

  let current = {oldStart: 0, oldEnd: 0, newStart: 0, newEnd: 0}
  for (const {added, removed, value} of [...parts, {added: false, removed: false, value: ''}]) {
    if (removed) current.oldEnd += value.length
    else if (added) current.newEnd += value.length
    else {
      if (current.oldEnd > current.oldStart || current.newEnd > current.newStart) yield current
      const oldStart = current.oldEnd + value.length
      const newStart = current.newEnd + value.length
      current = {oldStart, oldEnd: oldStart, newStart, newEnd: newStart}
    }
  }
}

/** At each mismatch, reads ahead in both texts to the nearest line that they share. */
function* nearestResumptions(before: string, after: string): Generator<Difference> {
  let last: Difference = {oldStart: 0, oldEnd: 0, newStart: 0, newEnd: 0}
  for (;;) {
    const {oldEnd, newEnd} = last
    const shared = sharedLength(before, oldEnd, after, newEnd)
    if (oldEnd + shared === before.length && newEnd + shared === after.length) return
    const wholeLines = before.slice(oldEnd, oldEnd + shared).lastIndexOf('\n') + 1
    last = differenceFrom(before, oldEnd + wholeLines, after, newEnd + wholeLines)
    yield last
  }
}

function differenceFrom(before: string, oldStart: number, after: string, newStart: number): Difference {
  const oldLines = new Map<string, number>()
  const newLines = new Map<string, number>()
  let oldEnd = oldStart
  let newEnd = newStart
  for (let ahead = 0; ahead < MAX_LOOKAHEAD_LINES && (oldEnd < before.length || newEnd < after.length); ahead++) {
    const oldLine = before.slice(oldEnd, lineEnd(before, oldEnd))
    const newLine = after.slice(newEnd, lineEnd(after, newEnd))
    if (oldLine === newLine) break
    const inNew = oldLine ? newLines.get(oldLine) : undefined
    if (inNew !== undefined) return {oldStart, oldEnd, newStart, newEnd: inNew}
    const inOld = newLine ? oldLines.get(newLine) : undefined
    if (inOld !== undefined) return {oldStart, oldEnd: inOld, newStart, newEnd}
    if (!oldLines.has(oldLine)) oldLines.set(oldLine, oldEnd)
    if (!newLines.has(newLine)) newLines.set(newLine, newEnd)
    oldEnd += oldLine.length
    newEnd += newLine.length
  }
  return {oldStart, oldEnd, newStart, newEnd}
}

/** How far two texts agree from these offsets. */
export function sharedLength(one: string, oneStart: number, other: string, otherStart: number): number {
  const most = Math.min(one.length - oneStart, other.length - otherStart)
  let length = 0
  for (const stride of [4096, 1]) {
    const agrees = (): boolean =>
      one.slice(oneStart + length, oneStart + length + stride) ===
      other.slice(otherStart + length, otherStart + length + stride)
    while (length + stride <= most && agrees()) length += stride
  }
  return length
}
