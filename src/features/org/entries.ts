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

export function entriesOf(text: string, knownKeywords: string[]): OrgEntry[] {
  const setting = (name: string): string[] =>
    [...text.matchAll(new RegExp(`^[ \\t]*#\\+${name}:(.*)`, 'gim'))].map(([, value = '']) => value.trim())
  const declared = setting('(?:SEQ_|TYP_)?TODO').flatMap((value) =>
    value
      .replace(/\(.*?\)|\|/g, '')
      .split(/\s+/)
      .filter(Boolean),
  )
  const keywords = declared.length > 0 ? declared : [...USUAL_KEYWORDS, ...knownKeywords]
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
  const entries = [top]
  const ancestors: {level: number; entry: OrgEntry}[] = []
  let current = top
  text.split('\n').forEach((line, index) => {
    const [, stars, heading = ''] = HEADING.exec(line) ?? []
    if (stars) {
      while ((ancestors.at(-1)?.level ?? 0) >= stars.length) ancestors.pop()
      current = toEntry(heading.trimEnd(), index + 1, ancestors.at(-1)?.entry ?? top, keywords)
      ancestors.push({level: stars.length, entry: current})
      entries.push(current)
    } else current.body += `${line}\n`
    if (line.trim() !== '') current.endLine = index + 1
  })
  return entries.filter(({endLine}) => endLine > 0)
}

function toEntry(heading: string, line: number, parent: OrgEntry, keywords: string[]): OrgEntry {
  const [tagText = '', tags = ''] = TAGS.exec(heading) ?? []
  const words = heading.slice(0, heading.length - tagText.length).trim()
  const todo = keywords.find((keyword) => `${words} `.startsWith(`${keyword} `)) ?? null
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
