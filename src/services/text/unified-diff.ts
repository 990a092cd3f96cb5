import {type Difference, differences, lineEnd} from './differences.ts'
import {lineStartOf} from './line-ends.ts'

const CONTEXT_LINES = 3

export interface Hunks {
  /** All of them, or as many as begin within the length that was asked for. */
  text: string
  isWhole: boolean
  added: number
  deleted: number
}

/** The hunks of a unified diff. The counts are of the whole diff, even where its text stops early. */
export function hunksOf(before: string, after: string, maxLength: number): Hunks {
  const hunks = {text: '', isWhole: true, added: 0, deleted: 0}
  const position = {offset: 0, line: 1}
  for (const group of groupIntoHunks(before, after)) {
    const shift = hunks.added - hunks.deleted
    for (const {oldStart, oldEnd, newStart, newEnd} of group) {
      hunks.deleted += countLines(before, oldStart, oldEnd)
      hunks.added += countLines(after, newStart, newEnd)
    }
    const room = maxLength - hunks.text.length
    if (room <= 0) {
      hunks.isWhole = false
      continue
    }
    const start = skipLinesBack(before, group[0].oldStart, CONTEXT_LINES)
    const end = skipLines(before, group.at(-1)?.oldEnd ?? start, CONTEXT_LINES)
    position.line += countLines(before, position.offset, start)
    position.offset = start
    const oldCount = countLines(before, start, end)
    const newCount = oldCount + hunks.added - hunks.deleted - shift
    hunks.text += `@@ -${formatRange(position.line, oldCount)} +${formatRange(position.line + shift, newCount)} @@\n`
    for (const [mark, text] of markedRuns(before, after, group, start, end)) {
      const left = maxLength - hunks.text.length
      hunks.isWhole &&= text.length <= left
      if (left > 0) hunks.text += markLines(mark, text.slice(0, left))
    }
  }
  return hunks
}

/** Differences whose context would touch belong to one hunk. */
export function* groupIntoHunks(before: string, after: string): Generator<[Difference, ...Difference[]]> {
  let group: [Difference, ...Difference[]] | undefined
  let reach = 0
  for (const difference of differences(before, after)) {
    if (group && difference.oldStart <= reach) group.push(difference)
    else {
      if (group) yield group
      group = [difference]
    }
    reach = skipLines(before, difference.oldEnd, 2 * CONTEXT_LINES)
  }
  if (group) yield group
}

/** The runs of unchanged, removed and added lines in one hunk, each after its mark. */
function* markedRuns(
  before: string,
  after: string,
  group: Difference[],
  start: number,
  end: number,
): Generator<[string, string]> {
  let unchangedFrom = start
  for (const {oldStart, oldEnd, newStart, newEnd} of group) {
    yield [' ', before.slice(unchangedFrom, oldStart)]
    yield ['-', before.slice(oldStart, oldEnd)]
    yield ['+', after.slice(newStart, newEnd)]
    unchangedFrom = oldEnd
  }
  yield [' ', before.slice(unchangedFrom, end)]
}

function markLines(mark: string, lines: string): string {
  if (lines === '') return ''
  const isEnded = lines.endsWith('\n')
  const body = (isEnded ? lines.slice(0, -1) : lines).replaceAll('\n', `\n${mark}`)
  return `${mark}${body}\n${isEnded ? '' : '\\ No newline at end of file\n'}`
}

/** An empty range is written as the line before it. */
function formatRange(line: number, count: number): string {
  if (count === 0) return `${line - 1},0`
  return count === 1 ? `${line}` : `${line},${count}`
}

export function countLines(text: string, start = 0, end = text.length): number {
  let count = 0
  for (let at = start; at < end; at = lineEnd(text, at)) count++
  return count
}

function skipLines(text: string, start: number, count: number): number {
  return count === 0 ? start : skipLines(text, lineEnd(text, start), count - 1)
}

function skipLinesBack(text: string, start: number, count: number): number {
  if (count === 0 || start === 0) return start
  return skipLinesBack(text, lineStartOf(text, start - 1), count - 1)
}
