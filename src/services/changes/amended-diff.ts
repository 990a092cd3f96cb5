// Reads a preview that the user has edited. Each heading must be one of the preview's own, so no path comes from the
// text. Hunks are placed by where they start in the old text; their counts need not be kept up.

import {ToolError} from '../../base/errors.ts'
import {clip, linesWithEnds} from '../../base/wording.ts'
import type {PreviewPart} from './preview.ts'

/** A line of a diff, without its line feed. Its number counts from 1. */
export interface DiffLine {
  text: string
  number: number
}

export interface Hunk {
  header: DiffLine
  /** How many lines of the old text come before it. */
  offset: number
  lines: DiffLine[]
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@/

export const mistakeAt = (line: DiffLine | undefined, message: string, hint: string): ToolError =>
  new ToolError('invalid_input', message, hint, {line: line?.number ?? null})

/** The parts that the diff still has, each with its hunks. */
export function readDiff(diff: string, parts: PreviewPart[]): Map<PreviewPart, Hunk[]> {
  const unread = new Map<string, PreviewPart[]>()
  for (const part of parts) unread.set(part.heading, [...(unread.get(part.heading) ?? []), part])
  const lines = diff.split('\n').map((text, index) => ({text, number: index + 1}))
  while (lines.at(-1)?.text === '') lines.pop()

  const read = new Map<PreviewPart, Hunk[]>()
  let part: PreviewPart | undefined
  let oldLinesLeft = 0
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as DiffLine
    const heading = line.text.startsWith('--- ') ? `${line.text}\n${lines[index + 1]?.text}\n` : `${line.text}\n`
    // A hunk that removes "-- a/x" and adds "++ b/x" looks like a heading.
    const isHeading = unread.has(heading) && !(oldLinesLeft > 0 && part?.text.includes(`\n${heading}`))
    const hunks = part?.hasContent ? read.get(part) : undefined
    const range = HUNK_HEADER.exec(line.text)
    if (isHeading) {
      part = unread.get(heading)?.shift()
      if (!part) throw mistakeAt(line, 'This part is there twice', 'Put all hunks of a file under one heading.')
      read.set(part, [])
      oldLinesLeft = 0
      if (part.hasContent) index++
    } else if (hunks && range) {
      oldLinesLeft = Number(range[2] ?? 1)
      hunks.push({header: line, offset: Number(range[1]) - (oldLinesLeft === 0 ? 0 : 1), lines: []})
    } else {
      const hunk = hunks?.at(-1)
      if (!hunk || (oldLinesLeft <= 0 && /^--- .*\n\+\+\+ /.test(heading))) throw strayLine(line)
      if (!/^([-+ \\]|$)/.test(line.text)) throw unmarkedLine(line)
      if (!/^[+\\]/.test(line.text)) oldLinesLeft--
      hunk.lines.push(line)
    }
  }
  return read
}

const strayLine = (line: DiffLine): ToolError =>
  mistakeAt(
    line,
    'This line is in no hunk, and is no heading or step of the proposal',
    'Leave headings and steps as they are, or drop them whole. No other file can be changed.',
  )

const unmarkedLine = (line: DiffLine): ToolError =>
  mistakeAt(line, 'This line starts with none of +, - and a space', 'Put + before a line to add it.')

export interface HunkBase {
  /** The old text, without a byte order mark. */
  text: string
  /** The hunks as they were proposed. A line that they add keeps the end which it has there. */
  proposed: Hunk[]
}

/** The text that the hunks make of the old one. A line that the user has typed ends as its neighbours do. */
export function applyHunks(hunks: Hunk[], {text, proposed}: HunkBase): string {
  const old = linesWithEnds(text)
  const proposedLines = new Set(
    proposed.flatMap(({lines}) => lines.flatMap((line) => (line.text.startsWith('+') ? line.text.slice(1) : []))),
  )
  const [firstProposed = ''] = proposedLines
  const output: string[] = []
  let next = 0
  const lineEndHere = (): string => {
    const neighbour = [old[next - 1], old[next], old[next - 2]].find((line) => line?.endsWith('\n'))
    if (neighbour === undefined && text.includes('\r')) return '\r'
    return (neighbour ?? `${firstProposed}\n`).endsWith('\r\n') ? '\r\n' : '\n'
  }
  /** A line that was the last, and had no end, gets one when another follows it. */
  const append = (line: string): void => {
    if (/[^\r\n]$/.test(output.at(-1) ?? '')) output.push(lineEndHere())
    output.push(line)
  }

  for (const {header, offset, lines} of hunks) {
    if (offset < next || offset > old.length)
      throw mistakeAt(header, 'This hunk is out of place', 'Keep the hunks in their order, and their numbers as given.')
    while (next < offset) append(old[next++] as string)
    for (const [index, line] of lines.entries()) {
      const content = line.text.slice(1)
      if (line.text.startsWith('+')) {
        if (lines[index + 1]?.text.startsWith('\\')) append(content)
        else append(proposedLines.has(content) ? `${content}\n` : content.replace(/\r$/, '') + lineEndHere())
      } else if (!line.text.startsWith('\\')) {
        const present = old[next++]
        if (present === undefined || withoutLineEnd(present) !== withoutLineEnd(content))
          throw mismatch(line, next, present)
        if (!line.text.startsWith('-')) append(present)
      }
    }
  }
  while (next < old.length) append(old[next++] as string)
  return output.join('')
}

const withoutLineEnd = (line: string): string => line.replace(/\r?\n?$/, '')

const mismatch = (line: DiffLine, number: number, present: string | undefined): ToolError =>
  mistakeAt(
    line,
    present === undefined
      ? `The old text has no line ${number}`
      : `Line ${number} of the old text is ${JSON.stringify(clip(withoutLineEnd(present), 100))}, not this`,
    'Only + lines can be edited. To keep a - line, turn its - into a space; to change another line, mark it - and add a + line.',
  )
