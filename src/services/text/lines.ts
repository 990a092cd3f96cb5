import {ToolError} from '../../base/errors.ts'
import type {Page} from '../../base/paging/page.ts'
import {toPieces} from '../../base/paging/pieces.ts'
import {count} from '../../base/wording.ts'
import {codePoints, TextCursor} from './cursor.ts'
import {withLineFeeds} from './line-ends.ts'
import type {TextSource} from './source.ts'

/** The lines of a larger text are counted only when the read goes to its end anyway. */
const COUNTED_UP_TO_BYTES = 32_000_000

export interface TextPosition {
  line: number
  column: number
}

export interface PassageRange {
  /** A negative line counts from the end. */
  start: TextPosition
  maxLines?: number
  /** More than this many characters cannot be shown. */
  maxLength: number
}

export interface Passage {
  start: TextPosition
  pieces: Page<string>
  totalLines: number | undefined
}

export interface Line {
  line: number
  text: string
}

export async function readPassage(source: TextSource, {start, maxLines, maxLength}: PassageRange): Promise<Passage> {
  const counted =
    start.line < 0 ? await TextCursor.over(chunksWithLineFeeds(source), (cursor) => cursor.countLines()) : undefined
  const line = counted === undefined ? start.line : Math.max(1, counted + start.line + 1)

  return TextCursor.over(chunksWithLineFeeds(source), async (cursor) => {
    await cursor.skipToLine(line)
    if (line > 1 && (await cursor.peek(2)).text === '') throw pastLastLine(line, await cursor.countLines())
    await cursor.skipInLine(start.column - 1, codePoints)
    if (cursor.column < start.column) {
      const message = `Line ${line} has only ${count(cursor.column - 1, 'character')}`
      throw new ToolError('invalid_input', message, 'Lower start_column, or leave it out.')
    }
    const ahead = await cursor.peek(maxLength)
    const text = firstLines(ahead.text, maxLines)
    const isWhole = ahead.isWhole && text === ahead.text
    const canCount = ahead.isWhole || source.size <= COUNTED_UP_TO_BYTES
    return {
      start: {line, column: start.column},
      pieces: {items: toPieces(text, {isWhole, startsPage: true}), offset: 0, rest: isWhole ? 'none' : 'more'},
      totalLines: counted ?? (canCount ? await cursor.countLines() : undefined),
    }
  })
}

export const pastLastLine = (line: number, total: number): ToolError =>
  new ToolError(
    'invalid_input',
    `There is no line ${line}: the file has ${count(total, 'line')}`,
    'Lower start_line, or pass a negative one to count from the end.',
    {total_lines: total},
  )

/** Numbers the lines of a text that starts on the given one, and drops their line ends. */
export function splitLines(text: string, firstLine: number): Line[] {
  const lines = text.split(/\r?\n/)
  if (lines.at(-1) === '') lines.pop()
  return lines.map((line, index) => ({line: firstLine + index, text: line}))
}

export const numbered = (lines: Line[]): string => lines.map(({line, text}) => `${line}: ${text}\n`).join('')

/** Where a text that starts at `start` is followed. */
export function positionAfter(start: TextPosition, text: string): TextPosition {
  const lines = text.split('\n')
  const columns = codePoints(lines.at(-1) ?? '')
  return {line: start.line + lines.length - 1, column: (lines.length === 1 ? start.column : 1) + columns}
}

function firstLines(text: string, amount = Number.POSITIVE_INFINITY): string {
  let end = 0
  for (let taken = 0; taken < amount; taken++) {
    end = text.indexOf('\n', end) + 1
    if (end === 0) return text
  }
  return text.slice(0, end)
}

/** A CRLF may lie across two chunks, so it is left for `splitLines` to drop. */
async function* chunksWithLineFeeds(source: TextSource): AsyncGenerator<string> {
  for await (const chunk of source.chunks()) yield source.lineEnding === 'cr' ? withLineFeeds(chunk, 'cr') : chunk
}
