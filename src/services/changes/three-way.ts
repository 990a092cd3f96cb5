// Takes a change out of a text that has been edited since. It is a three-way merge of lines, whose base is the text as
// the change left it.
import {diff3Merge, diffIndices} from 'node-diff3'
import {linesWithEnds} from '../../base/wording.ts'
import type {LineRange} from './lists.ts'

export interface Merge {
  /** Where the two overlap, every later line stays, and only what is left of the change is taken out. */
  text: string
  /** In the present text. */
  overlaps: LineRange[]
}

/** Puts `lines` in the place of those of the base from `start` up to `end`. */
interface LineEdit {
  start: number
  end: number
  lines: string[]
}

const isUnended = (text: string): boolean => text !== '' && !text.endsWith('\n')

/** It can take quadratic time, and so belongs in `compute`. */
export function mergeBack(former: string, base: string, present: string): Merge {
  // The final newline is merged apart from the last line, so that to add lines after that one is no edit of it.
  const lineEnd = [present, base, former].find((text) => text.includes('\n'))?.match(/\r?\n/)?.[0] ?? '\n'
  const linesOf = (text: string): string[] => linesWithEnds(isUnended(text) ? text + lineEnd : text)
  const staysUnended = isUnended(present) === isUnended(base) ? isUnended(former) : isUnended(present)

  const pieces: string[] = []
  const overlaps: LineRange[] = []
  for (const {ok, conflict} of diff3Merge(linesOf(former), linesOf(base), linesOf(present))) {
    if (!conflict) {
      pieces.push(ok.join(''))
      continue
    }
    const merged = mergeNeighbours(conflict.a, conflict.o, conflict.b)
    pieces.push(merged.text)
    for (const [first, last] of merged.overlaps) overlaps.push([first + conflict.bIndex, last + conflict.bIndex])
  }
  const text = pieces.join('')
  return {text: staysUnended ? text.replace(/\r?\n$/, '') : text, overlaps}
}

/** To diff3, edits conflict as soon as they touch. Here they do only if they share a line or the place of an insertion. */
function mergeNeighbours(former: string[], base: string[], present: string[]): Merge {
  const later = diffIndices(base, present).map(({buffer1: [start, length], buffer2: [first], buffer2Content}) => ({
    start,
    end: start + length,
    lines: buffer2Content,
    range: [first + 1, first + Math.max(1, buffer2Content.length)] satisfies LineRange,
  }))
  const isKept = base.map(() => true)
  for (const {start, end} of later) isKept.fill(false, start, end)

  const edits: LineEdit[] = [...later]
  const overlapping = new Set<(typeof later)[number]>()
  for (const edit of editsBetween(base, former)) {
    const rivals = later.filter((other) => overlap(edit, other))
    if (rivals.some((rival) => alreadyDoes(rival, edit))) continue
    for (const rival of rivals) overlapping.add(rival)
    if (rivals.length === 0 || isKept.slice(edit.start, edit.end).includes(true)) edits.push(edit)
    isKept.fill(false, edit.start, edit.end)
  }

  const pieces: string[] = []
  let next = 0
  const keepUpTo = (end: number): void => {
    for (; next < end; next++) if (isKept[next]) pieces.push(base[next] ?? '')
  }
  for (const {start, lines} of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    keepUpTo(start)
    pieces.push(lines.join(''))
  }
  keepUpTo(base.length)
  return {text: pieces.join(''), overlaps: [...overlapping].map(({range}) => range)}
}

/** Lines that are replaced one for one are an edit each. */
const editsBetween = (base: string[], other: string[]): LineEdit[] =>
  diffIndices(base, other).flatMap(({buffer1: [start, length], buffer2Content: lines}) =>
    length === lines.length
      ? lines.map((line, index) => ({start: start + index, end: start + index + 1, lines: [line]}))
      : {start, end: start + length, lines},
  )

const overlap = (one: LineEdit, other: LineEdit): boolean =>
  (one.start < other.end && other.start < one.end) || (one.start === other.start && one.end === other.end)

/** Whether the later edit has already done what this one would. */
function alreadyDoes(later: LineEdit, {start, end, lines}: LineEdit): boolean {
  if (start < later.start || end > later.end) return false
  const isOneForOne = later.lines.length === later.end - later.start && lines.length === end - start
  if (isOneForOne) return later.lines[start - later.start] === lines[0]
  if (lines.length === 0 && later.lines.length === 0) return true
  return start === later.start && end === later.end && lines.join('') === later.lines.join('')
}

/** Where lines of one text are in another that has them too. */
export function findLines(ranges: LineRange[], text: string, other: string): LineRange[] {
  if (text === other) return ranges
  const edits = diffIndices(linesWithEnds(text), linesWithEnds(other))
  const find = (line: number): number => {
    const last = edits.findLast(({buffer1: [start, length]}) => start + length < line)
    return last ? line + last.buffer2[0] + last.buffer2[1] - last.buffer1[0] - last.buffer1[1] : line
  }
  return ranges.map(([first, last]) => [find(first), Math.max(find(first), find(last))])
}

/** The lines of the other text that differ from the base. */
export const findEdits = (base: string, other: string): LineRange[] =>
  diffIndices(linesWithEnds(base), linesWithEnds(other)).map(({buffer2: [start, length]}) => [
    start + 1,
    start + Math.max(1, length),
  ])
