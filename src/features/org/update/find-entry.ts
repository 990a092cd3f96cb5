import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {clip, inline, quoteClipped} from '../../../base/wording.ts'
import type {Anchors} from '../anchors.ts'
import {isHeading, type OrgEntry} from '../entries.ts'

const MAX_MATCHES_LISTED = 10

export interface EntryChoice {
  /** A title, an outline path or an ID. */
  heading?: string
  line?: number
}

export function findEntry(
  anchors: Anchors,
  shownPath: string,
  {heading, line}: EntryChoice,
  hints: {ifNone: string; ifSeveral: string},
): OrgEntry {
  const file = inline(shownPath)
  const atLine = line === undefined ? undefined : anchors.atLine(line)
  if (line !== undefined && !(atLine && isHeading(atLine)))
    throw new ToolError('not_found', `Line ${line} of ${file} is in no entry`, hints.ifNone)
  if (heading === undefined) {
    if (atLine) return atLine
    throw new ToolError('invalid_input', 'The call names no entry', 'Pass heading, line or both.')
  }
  const matches = anchors.findCalled(heading).filter(isHeading)
  const [first, ...others] = matches
  if (!first) {
    const titles = anchors.entries.flatMap(({outline}) => outline.slice(-1))
    throw new ToolError(
      'not_found',
      `${file} has no entry ${quoteClipped(heading)}`,
      suggest(heading, titles, hints.ifNone),
    )
  }
  if (atLine && matches.includes(atLine)) return atLine
  if (!atLine && others.length === 0) return first
  const listed = matches.slice(0, MAX_MATCHES_LISTED).map(({line, outline}) => ({line, outline}))
  const places = listed.map(({line, outline}) => `\nline ${line}: ${clip(outline.join('/'), 200)}`).join('')
  if (atLine) {
    const message = `Line ${line} of ${file} is in ${quoteClipped(atLine.outline.at(-1) ?? '')}, not in ${quoteClipped(heading)}`
    throw new ToolError('conflict', message, `The file may have changed. That entry is at:${places}`, {matches: listed})
  }
  const message = `${matches.length} entries of ${file} match ${quoteClipped(heading)}`
  throw new ToolError('ambiguous', message, `${hints.ifSeveral}${places}`, {matches: listed})
}
