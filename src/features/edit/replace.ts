// Turning what a tool asks for into splices of a `Document`. `replace` and the functions of lines.ts each return an
// `Edited`: the new document, and a count. Nothing is written here; a command puts both documents into a change set.
import type {Deadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {inline} from '../../base/wording.ts'
import type {Document} from '../../services/text/document.ts'
import {lineStartOf, withLineFeeds} from '../../services/text/line-ends.ts'
import {type Splice, splicesBetween} from '../../services/text/splices.ts'
import {countLines} from '../../services/text/unified-diff.ts'
import {noMatch} from './no-match.ts'
import {refuseIfMaySplitCharacter} from './split-characters.ts'

const MAX_LINES_LISTED = 20
const MAX_MATCHES_COUNTED = 1000

/** A shorter text is edited in a moment, and to watch the deadline meanwhile would cost a thread for each edit. */
const LONG_TEXT = 20_000

export interface Edited {
  document: Document
  /** Of matches, or of lines. */
  count: number
}

export interface TextReplacement {
  oldText: string
  newText: string
  all: boolean
}

/** Exact, literal and case-sensitive. */
export async function replace(
  document: Document,
  replacement: TextReplacement,
  {compute}: Pick<Deadline, 'compute'>,
): Promise<Edited> {
  await refuseIfMaySplitCharacter(document, replacement.oldText)
  const work = (): Edited => replaceMatches(document, replacement)
  const length = document.raw.length + replacement.oldText.length + replacement.newText.length
  return length > LONG_TEXT ? compute(work) : work()
}

export function occursIn(document: Document, oldText: string): boolean {
  const {isRaw, from} = readingOf(document, oldText, '')
  return (isRaw ? document.raw : document.view).includes(from)
}

function replaceMatches(document: Document, {oldText, newText, all}: TextReplacement): Edited {
  const {isRaw, from, to} = readingOf(document, oldText, newText)
  const text = isRaw ? document.raw : document.view
  const first = text.indexOf(from)
  if (first === -1) throw noMatch(document, from, to)
  if (!all && text.includes(from, first + 1)) throw ambiguous(document, text, from)

  const splicesOfMatch = [...splicesBetween(from, to)]
  let count = 0
  function* splices(): Generator<Splice> {
    for (let at = first; at !== -1; at = text.indexOf(from, at + from.length)) {
      count++
      for (const {start, end, text} of splicesOfMatch) yield {start: at + start, end: at + end, text}
    }
  }
  return {document: isRaw ? document.editRaw(splices()) : document.edit(splices()), count}
}

/** Text as read_file shows it comes first. Text that spells out the file's carriage returns is taken at its word. */
function readingOf(document: Document, oldText: string, newText: string): {isRaw: boolean; from: string; to: string} {
  if (oldText.includes('\r')) {
    if (document.view.includes(oldText)) return {isRaw: false, from: oldText, to: newText}
    if (document.raw.includes(oldText)) return {isRaw: true, from: oldText, to: newText}
  }
  return {isRaw: false, from: withLineFeeds(oldText), to: document.adaptLineEnds(newText)}
}

/** Matches that overlap count, since either could be meant. */
function ambiguous({path}: Document, text: string, wanted: string): ToolError {
  const lines: number[] = []
  let count = 0
  let line = 1
  let lineStart = 0
  for (let at = text.indexOf(wanted); at !== -1 && count <= MAX_MATCHES_COUNTED; at = text.indexOf(wanted, at + 1)) {
    count++
    if (count > MAX_LINES_LISTED) continue
    const start = lineStartOf(text, at)
    line += countLines(text, lineStart, start)
    lineStart = start
    if (lines.at(-1) !== line) lines.push(line)
  }
  const times = count > MAX_MATCHES_COUNTED ? `over ${MAX_MATCHES_COUNTED}` : count
  const message = `The text occurs ${times} times in ${inline(path.shown)}, at ${lines.length === 1 ? 'line' : 'lines'} ${lines.join(', ')}${count > MAX_LINES_LISTED ? ', …' : ''}`
  return new ToolError('ambiguous', message, 'Add lines around it until it is unique, or set replace_all.', {lines})
}
