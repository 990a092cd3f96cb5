// Org files, read without Emacs. `entriesOf` splits a text into `OrgEntry`s by its `FileSettings` (settings.ts), some of
// which may come from setup-files.ts, and links.ts reads the links in it. notes/ searches with these. Source blocks,
// which need an Emacs, are in babel/.
import {countLineFeeds} from '../../services/text/line-ends.ts'
import {type FileSettings, titleOf} from './settings.ts'

/** It stands in for the user's TODO keywords where no Emacs can be asked. */
export const USUAL_SEQUENCE = 'TODO NEXT STARTED DOING WAIT WAITING HOLD SOMEDAY | DONE CANCELLED CANCELED'

const KEYWORD_SETTINGS = ['TODO', 'SEQ_TODO', 'TYP_TODO'] as const

const HEADING = /(?<![^\n])(\*+) +([^\n]*)\n?/g
const TAGS = /(?:^|[ \t]):((?:[\p{L}\p{N}\p{M}_@#%]+:)+)$/u
const PRIORITY = /^\s*(?:\[#(\w+)\]\s*)?/

/** A heading with its own text, or all that comes before the first heading. */
export interface OrgEntry {
  /** The titles from the top level down to its own. */
  outline: string[]
  todo: string | null
  priority: string | null
  /** Its own tags, and those that it inherits. */
  tags: string[]
  line: number
  endLine: number
  /** Without its stars. Before the first heading, it is the file's title. */
  heading: string
  body: string
}

/**
 * In the order of the file, one at a time, so that the reader can keep its deadline. The `usualKeywords` hold in a file
 * that sets none.
 */
export function* entriesOf(text: string, usualKeywords: string[], settings: FileSettings): Generator<OrgEntry> {
  const sequences = KEYWORD_SETTINGS.flatMap((name) => settings.get(name) ?? [])
  const keywords = sequences.length > 0 ? sequences.flatMap(keywordsIn) : usualKeywords
  const top = topEntry(settings)
  const ancestors: {level: number; entry: OrgEntry}[] = []
  let current = top
  let bodyStart = 0
  for (const {0: whole, 1: stars = '', 2: heading = '', index} of text.matchAll(HEADING)) {
    const nextLine = setBody(current, text.slice(bodyStart, index))
    if (current.endLine > 0) yield current
    while ((ancestors.at(-1)?.level ?? 0) >= stars.length) ancestors.pop()
    current = toEntry(heading.trimEnd(), nextLine, ancestors.at(-1)?.entry ?? top, keywords)
    ancestors.push({level: stars.length, entry: current})
    bodyStart = index + whole.length
  }
  setBody(current, `${text.slice(bodyStart)}\n`)
  if (current.endLine > 0) yield current
}

/** `WAIT(w@/!) | DONE` has the keywords WAIT and DONE. */
const keywordsIn = (sequence: string): string[] =>
  sequence
    .split(/\s+/)
    .map((word) => (word.endsWith(')') ? word.replace(/\(.*/, '') : word))
    .filter((word) => word !== '' && word !== '|')

/** The TODO keywords of a file that sets none, from the user's `todoSequences` if they are known. */
export const usualKeywordsOf = (sequences: string[] = [USUAL_SEQUENCE]): string[] => sequences.flatMap(keywordsIn)

/** The states that a filter such as `TODO|NEXT` names, in lower case. */
export const splitStates = (text = ''): string[] =>
  text
    .toLowerCase()
    .split(/[|,\s]+/)
    .filter(Boolean)

export const isHeading = ({outline}: OrgEntry): boolean => outline.length > 0

/** All of its lines, from `line` on. Its heading gets one star, whatever its level. */
export const linesOf = (entry: OrgEntry): string[] =>
  (isHeading(entry) ? `* ${entry.heading}\n${entry.body}` : entry.body).split('\n')

/** Returns the number of the line after it. */
function setBody(entry: OrgEntry, body: string): number {
  const firstLine = isHeading(entry) ? entry.line + 1 : 1
  const {length} = body.trimEnd()
  const lastLine = firstLine + countLineFeeds(body.slice(0, length))
  entry.body = body
  if (length > 0) entry.endLine = lastLine
  return lastLine + countLineFeeds(body.slice(length))
}

const topEntry = (settings: FileSettings): OrgEntry => ({
  outline: [],
  todo: null,
  priority: null,
  tags: (settings.get('FILETAGS') ?? []).flatMap((value) => value.split(/[:\s]+/).filter(Boolean)),
  line: 1,
  endLine: 0,
  heading: titleOf(settings),
  body: '',
})

function toEntry(heading: string, line: number, parent: OrgEntry, keywords: string[]): OrgEntry {
  const [tagText = '', tags = ''] = (heading.endsWith(':') ? TAGS.exec(heading) : null) ?? []
  const words = heading.slice(0, heading.length - tagText.length).trim()
  const [firstWord = ''] = words.split(' ', 1)
  const todo = keywords.includes(firstWord) ? firstWord : null
  const rest = words.slice(todo?.length)
  const [cookie = '', priority = null] = PRIORITY.exec(rest) ?? []
  return {
    outline: [...parent.outline, rest.slice(cookie.length)],
    todo,
    priority,
    tags: [...new Set([...parent.tags, ...tags.split(':').filter(Boolean)])],
    line,
    endLine: line,
    heading,
    body: '',
  }
}
