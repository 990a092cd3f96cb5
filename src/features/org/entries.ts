import {settingsOf} from './settings.ts'

/** The TODO keywords in the user's Emacs config are not known here, so the usual ones stand in. */
const USUAL_KEYWORDS = [
  'TODO',
  'NEXT',
  'STARTED',
  'DOING',
  'WAIT',
  'WAITING',
  'HOLD',
  'SOMEDAY',
  'DONE',
  'CANCELLED',
  'CANCELED',
]

const KEYWORD_SETTINGS = ['TODO', 'SEQ_TODO', 'TYP_TODO']

const HEADING = /^(\*+) +(.*)$/
const TAGS = /(?:^|[ \t]):((?:[\p{L}\p{N}\p{M}_@#%]+:)+)$/u

/** A heading with its own text, or all that comes before the first heading. */
export interface OrgEntry {
  /** The titles from the top level down to its own. */
  outline: string[]
  todo: string | null
  /** With those that it inherits. */
  tags: string[]
  line: number
  endLine: number
  heading: string
  body: string
}

/** In the order of the file, one at a time, so that the reader can keep its deadline. */
export function entriesOf(text: string, knownKeywords: string[]): Iterable<OrgEntry> {
  const lines = text.split('\n')
  const settings = settingsOf(lines, [...KEYWORD_SETTINGS, 'FILETAGS', 'TITLE'])
  const setting = (name: string): string[] => settings.get(name) ?? []
  const sequences = KEYWORD_SETTINGS.flatMap(setting)
  const keywords = new Set(sequences.length > 0 ? sequences.flatMap(keywordsIn) : [...USUAL_KEYWORDS, ...knownKeywords])
  const fileTags = setting('FILETAGS').flatMap((value) => value.split(/[:\s]+/).filter(Boolean))

  const top: OrgEntry = {
    outline: [],
    todo: null,
    tags: fileTags,
    line: 1,
    endLine: 0,
    heading: setting('TITLE').join(' '),
    body: '',
  }
  return splitAtHeadings(lines, top, keywords)
}

function* splitAtHeadings(lines: string[], top: OrgEntry, keywords: Set<string>): Generator<OrgEntry> {
  const ancestors: {level: number; entry: OrgEntry}[] = []
  let current = top
  for (const [index, line] of lines.entries()) {
    const [, stars, heading = ''] = HEADING.exec(line) ?? []
    if (stars) {
      if (current.endLine > 0) yield current
      while ((ancestors.at(-1)?.level ?? 0) >= stars.length) ancestors.pop()
      current = toEntry(heading.trimEnd(), index + 1, ancestors.at(-1)?.entry ?? top, keywords)
      ancestors.push({level: stars.length, entry: current})
    } else current.body += `${line}\n`
    if (line.trim() !== '') current.endLine = index + 1
  }
  if (current.endLine > 0) yield current
}

/** `WAIT(w@/!) | DONE` has the keywords WAIT and DONE. */
const keywordsIn = (sequence: string): string[] =>
  sequence
    .split(/\s+/)
    .map((word) => (word.endsWith(')') ? word.replace(/\(.*/, '') : word))
    .filter((word) => word !== '' && word !== '|')

function toEntry(heading: string, line: number, parent: OrgEntry, keywords: Set<string>): OrgEntry {
  const [tagText = '', tags = ''] = TAGS.exec(heading) ?? []
  const words = heading.slice(0, heading.length - tagText.length).trim()
  const [firstWord = ''] = words.split(' ', 1)
  const todo = keywords.has(firstWord) ? firstWord : null
  const title = words.slice(todo?.length).replace(/^\s*(\[#\w+\]\s*)?/, '')
  return {
    outline: [...parent.outline, title],
    todo,
    tags: [...new Set([...parent.tags, ...tags.split(':').filter(Boolean)])],
    line,
    endLine: line,
    heading,
    body: '',
  }
}
