import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {clip, inline, quoteClipped} from '../../../base/wording.ts'
import type {Document} from '../../../services/text/document.ts'
import {entriesOf, type OrgEntry, USUAL_KEYWORDS} from '../entries.ts'

const MAX_MATCHES_LISTED = 10

export interface EntryChoice {
  /** A title, an outline path or an ID. */
  heading?: string
  line?: number
}

export function findEntry(
  document: Document,
  {heading, line}: EntryChoice,
  keywords: string[],
  remedy: string,
): OrgEntry {
  const entries = [...entriesOf(document.view, [...USUAL_KEYWORDS, ...keywords])].filter(
    ({outline}) => outline.length > 0,
  )
  const file = inline(document.path.shown)
  const atLine = line === undefined ? undefined : entryAtLine(entries, line, document)
  if (heading === undefined) {
    if (atLine) return atLine
    throw new ToolError('invalid_input', 'The call names no entry', 'Pass heading, line or both.')
  }
  const matches = entries.filter((entry) =>
    entry.outline.some((_, index) => entry.outline.slice(index).join('/') === heading),
  )
  const [first, ...others] = matches
  if (!first) {
    const hint = suggest(
      heading,
      entries.map(({outline}) => outline.at(-1) ?? ''),
      'outline lists its headings.',
    )
    throw new ToolError('not_found', `${file} has no entry ${quoteClipped(heading)}`, hint)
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
  throw new ToolError('ambiguous', message, `${remedy}${places}`, {matches: listed})
}

function entryAtLine(entries: OrgEntry[], line: number, {view, path}: Document): OrgEntry {
  const entry = entries.findLast((each) => each.line <= line)
  if (entry && line <= view.replace(/\n$/, '').split('\n').length) return entry
  throw new ToolError(
    'not_found',
    `Line ${line} of ${inline(path.shown)} is in no entry`,
    'outline lists its headings.',
  )
}
