// The names by which a link can lead to an entry of one file: its ID, its custom ID, its title, its lines, and the
// targets and named elements in its text.
import {addToGroup} from '../../base/groups.ts'
import {collapseSpace} from '../../base/unicode.ts'
import {blankLiteralBlocks} from './blocks.ts'
import {isHeading, linesOf, type OrgEntry} from './entries.ts'

type AnchorKind = 'id' | 'custom id' | 'title' | 'alias' | 'target' | 'name'

/** Only a line of dates may come between a heading and its properties, and only comments before those of a file. */
const BEFORE_PROPERTIES = {heading: /^[ \t]*(?:SCHEDULED|DEADLINE|CLOSED):/, file: /^[ \t]*(?:#(?: |$)|$)/}

const PROPERTY = /^[ \t]*:(\S+):(?:[ \t]+(.*))?$/
const TARGET = /<<([^<>\n]+)>>/g
const NAME = /^[ \t]*#\+name:(.+)/i
const NAMING_LINE = /(?:\* |#\+title:|[:_]id:|:roam_aliases:).*/gi
const DESCRIBED_LINK = /\[\[[^[\]]+\]\[([^[\]]+)\]\]/g
const PROGRESS_COOKIE = /\[\d*(?:%|\/\d*)\]/g

/** Org compares names without regard to case and spacing. */
export const normalizeName = (name: string): string => collapseSpace(name).trim().toLowerCase()

/** A link leaves out the `[1/3]` of a title, and the word COMMENT. */
const normalizeTitle = (title: string): string =>
  normalizeName(title.replace(/^COMMENT(?: |$)/, '').replace(PROGRESS_COOKIE, ' '))

/** A quick test of whether an entry of a text may have this title, outline path, ID or custom ID. */
export function testForName(name: string): (text: string) => boolean {
  const words = (normalizeTitle(name).split(/[/>]/).at(-1) ?? '').match(/[\p{L}\p{N}]+/gu) ?? []
  const patterns = words.map((word) => new RegExp(`(?<![a-z0-9])${word}(?![a-z0-9])`))
  const hasWords = (line: string): boolean => patterns.every((pattern) => pattern.test(line))
  return (text) => {
    const lines = (text.match(NAMING_LINE) ?? []).map((line) => line.normalize('NFC').toLowerCase())
    // The title of a file may take several lines.
    return lines.some(hasWords) || hasWords(lines.filter((line) => line.startsWith('#')).join(' '))
  }
}

export class Anchors {
  readonly #byName = new Map<string, OrgEntry[]>()

  constructor(readonly entries: OrgEntry[]) {
    for (const entry of entries) {
      for (const [kind, name] of namesOf(entry)) addToGroup(this.#byName, `${kind}:${name}`, entry)
    }
  }

  lookUp(kind: AnchorKind, name: string): OrgEntry[] {
    return this.#byName.get(`${kind}:${normalizeName(name)}`) ?? []
  }

  /**
   * Finds by ID or custom ID, or else by title, the end of an outline path, or an alias of org-roam. The title of a file
   * names its first entry.
   */
  findCalled(name: string): OrgEntry[] {
    const byId = name.startsWith('#') ? this.search(name) : this.lookUp('id', name.replace(/^id:/, ''))
    if (byId.length > 0) return byId
    const wanted = normalizeTitle(name.replace(/^\*+ */, ''))
    const isCalledSo = (entry: OrgEntry): boolean =>
      isHeading(entry)
        ? spellingsOf(entry).some((titles) => endsInPath(titles, wanted))
        : !name.startsWith('*') && normalizeName(entry.heading) === wanted
    const byTitle = wanted === '' ? [] : this.entries.filter(isCalledSo)
    return byTitle.length > 0 ? byTitle : this.lookUp('alias', name)
  }

  /** Undefined past the last line with text. */
  atLine(line: number): OrgEntry | undefined {
    if (line > (this.entries.at(-1)?.endLine ?? 0)) return undefined
    return this.entries.findLast((entry) => entry.line <= line)
  }

  /** All that the search of a link fits. After an ID, it looks only in that subtree. */
  search(text: string, subtree?: OrgEntry): OrgEntry[] {
    return [...new Set(this.#candidatesFor(text).flat())].filter(this.#testForSubtree(subtree))
  }

  /** The first of those, which is where Org goes. */
  follow(text: string, subtree?: OrgEntry): OrgEntry | undefined {
    const isInSubtree = this.#testForSubtree(subtree)
    return this.#candidatesFor(text)
      .map((entries) => entries.find(isInSubtree))
      .find(Boolean)
  }

  /** By kind, in the order in which Org tries them. */
  #candidatesFor(text: string): OrgEntry[][] {
    if (text.startsWith('#')) return [this.lookUp('custom id', text.slice(1))]
    if (text.startsWith('*')) return [this.lookUp('title', text.slice(1))]
    return [this.lookUp('target', text), this.lookUp('name', text), this.lookUp('title', text)]
  }

  #testForSubtree(root: OrgEntry | undefined): (entry: OrgEntry) => boolean {
    if (!root || !isHeading(root)) return () => true
    const end = this.#lineAfter(root) ?? Number.POSITIVE_INFINITY
    return ({line}) => line >= root.line && line < end
  }

  #lineAfter(root: OrgEntry): number | undefined {
    return this.entries.find(({line, outline}) => line > root.line && outline.length <= root.outline.length)?.line
  }
}

/** Its outline as it is written and as Emacs displays it, each also with the state and priority before its title. */
function spellingsOf({outline, todo, priority}: OrgEntry): string[][] {
  const displayed = outline.map((title) => title.replace(DESCRIBED_LINK, '$1'))
  const prefixes = new Set(['', todo ?? '', priority ? `${todo ?? ''} [#${priority}]` : ''])
  return [outline, displayed].flatMap((titles) =>
    [...prefixes].map((prefix) => titles.with(-1, `${prefix} ${titles.at(-1)}`.trim())),
  )
}

/** A title may hold a slash itself, so the path is not split. Results show a path with `>`. */
function endsInPath(outline: string[], wanted: string): boolean {
  if (!wanted.endsWith(normalizeTitle(outline.at(-1) ?? ''))) return false
  const titles = outline.map(normalizeTitle)
  return titles.some((_, start) => ['/', ' > '].some((separator) => titles.slice(start).join(separator) === wanted))
}

function* namesOf(entry: OrgEntry): Generator<[AnchorKind, string]> {
  const lines = linesOf(entry)
  const properties = propertiesOf(entry, lines)
  const id = properties.get('ID')
  const customId = properties.get('CUSTOM_ID')
  if (id) yield ['id', normalizeName(id)]
  if (customId) yield ['custom id', normalizeName(customId)]
  for (const [word, quoted] of (properties.get('ROAM_ALIASES') ?? '').matchAll(/"([^"]*)"|\S+/g))
    yield ['alias', normalizeName(quoted ?? word)]
  if (isHeading(entry)) yield ['title', normalizeTitle(entry.outline.at(-1) ?? '')]
  for (const line of blankLiteralBlocks(lines)) {
    const name = NAME.exec(line)?.[1]
    if (name) yield ['name', normalizeName(name)]
    if (line.includes('<<'))
      for (const [, target = ''] of line.matchAll(TARGET)) yield ['target', normalizeName(target)]
  }
}

/** The keys are in upper case. */
function propertiesOf(entry: OrgEntry, lines: string[]): Map<string, string> {
  const start = isHeading(entry)
    ? 1 + Number(BEFORE_PROPERTIES.heading.test(lines[1] ?? ''))
    : lines.findIndex((line) => !BEFORE_PROPERTIES.file.test(line))
  const properties = new Map<string, string>()
  if (lines[start]?.trim().toUpperCase() !== ':PROPERTIES:') return properties
  for (const line of lines.slice(start + 1)) {
    const [, name, value = ''] = PROPERTY.exec(line) ?? []
    if (name === undefined) break
    if (name.toUpperCase() === 'END') return properties
    properties.set(name.toUpperCase(), value)
  }
  // A drawer that does not end, or that holds other text, has no properties.
  return new Map()
}
