// Org files as notes. `searchNotes` takes a `NoteQuery`, has a `NoteReader` split each of the `NoteFiles` that has its
// words into entries, and returns a page with a `Note` for each entry that fits. For backlinks it first finds the
// `LinkTarget`. It needs no Emacs, but asks one that runs for the user's settings.
import {checkDeadline} from '../../../base/deadline.ts'
import {type Page, pageOf, tolerateTimeout} from '../../../base/paging/page.ts'
import type {AdmittedPath} from '../../../base/paths.ts'
import {collapseSpace} from '../../../base/unicode.ts'
import {clip} from '../../../base/wording.ts'
import type {Bridge} from '../../../services/emacs/bridge.ts'
import type {EncodingChoice} from '../../../services/text/encoding.ts'
import {linesOf, type OrgEntry, splitStates, usualKeywordsOf} from '../entries.ts'
import {titleOf} from '../settings.ts'
import {type Backlink, Backlinks} from './backlinks.ts'
import {listNoteFiles, type NoteFile, type NoteFiles} from './files.ts'
import {LinkPaths} from './link-paths.ts'
import {type NoteContext, NoteReader, type SkippedNotes} from './reader.ts'
import {TagFilter} from './tags.ts'
import {findTarget, type LinkTarget} from './target.ts'
import {requireOrgPlaces, tryToReadOrgPlaces} from './user-settings.ts'
import {excerptOf, foldLetters, hasAllTerms, termsIn, termsOf} from './words.ts'

const MAX_TITLE_LENGTH = 200
const MAX_LINK_LINES = 20

export interface NoteQuery {
  path: AdmittedPath | undefined
  /** The user's agenda files and `org-directory` are searched too. */
  inUserNotes: boolean
  query: string | undefined
  tag: string | undefined
  todo: string | undefined
  linksTo: string | undefined
  choice: EncodingChoice
  offset: number
  limit: number
}

export interface Note {
  path: string
  file_title: string | null
  outline: string[]
  todo: string | null
  priority: string | null
  tags: string[]
  line: number
  end_line: number
  excerpt: string
  /** With `links_to`: how many of its links lead there, and the first lines that have one. */
  link_count?: number
  link_lines?: number[]
}

export interface Notes extends Omit<NoteFiles, 'files'> {
  page: Page<Note>
  /** How many entries fit, on any page. */
  matchCount: number
  /** How many of those lie in the very file whose backlinks were asked for. They come last. */
  ownLinkCount: number
  /** How many files were searched. */
  fileCount: number
  skipped: SkippedNotes
  /** The words that no file has at all. */
  missingTerms: string[]
  target: LinkTarget | undefined
}

interface NoteMatch {
  file: NoteFile
  fileTitle: string
  entry: OrgEntry
  links: Backlink[] | undefined
}

/** What an entry must be like, in the form in which it is tested. */
interface NoteCriteria {
  terms: string[]
  /** In lower case. */
  states: string[]
  tags: TagFilter
  backlinks: Backlinks | undefined
}

export async function searchNotes(query: NoteQuery, context: NoteContext & {bridge: Bridge}): Promise<Notes> {
  const {bridge, boundary, warn} = context
  const places = await (query.inUserNotes ? requireOrgPlaces(bridge) : tryToReadOrgPlaces(bridge, warn))
  const {files, ...coverage} = await listNoteFiles(query.path, query.inUserNotes ? places : undefined, context)
  const states = splitStates(query.todo)
  const usualKeywords = usualKeywordsOf(places?.todoSequences)
  const reader = new NoteReader(query.choice, [...usualKeywords, ...states.map((each) => each.toUpperCase())], context)
  try {
    const target = query.linksTo === undefined ? undefined : await findTarget(query.linksTo, {files, reader, context})
    const scan = new NoteScan(query, reader, context.softDeadline, {
      terms: termsOf(query.query ?? ''),
      states,
      tags: new TagFilter(query.tag ?? '', places?.tagGroups ?? [], context),
      backlinks: target && new Backlinks(target, places?.linkAbbreviations ?? [], new LinkPaths(files, boundary)),
    })
    try {
      for (const file of files) await scan.add(file)
    } catch (error) {
      tolerateTimeout(error, scan.matchCount > 0, warn)
      coverage.isComplete = false
    }
    return {
      ...coverage,
      page: {...scan.page(), ...(!coverage.isComplete && {rest: 'timeout', total: undefined})},
      matchCount: scan.matchCount,
      ownLinkCount: scan.ownLinkCount,
      fileCount: scan.fileCount,
      skipped: reader.countSkipped(),
      missingTerms: [...scan.missingTerms],
      target,
    }
  } finally {
    reader.warnOfGaps()
  }
}

/** Counts all matches, but keeps only those that can be on the page, since each holds on to the text of its file. */
class NoteScan {
  fileCount = 0
  matchCount = 0
  ownLinkCount = 0
  readonly missingTerms: Set<string>
  /** In the order of the answer. An entry that links to its own file is of least interest. */
  readonly #kept: Record<'inHeading' | 'inBody' | 'inTargetFile', NoteMatch[]> = {
    inHeading: [],
    inBody: [],
    inTargetFile: [],
  }

  constructor(
    private readonly paging: Pick<NoteQuery, 'offset' | 'limit'>,
    private readonly reader: NoteReader,
    private readonly softDeadline: AbortSignal,
    private readonly criteria: NoteCriteria,
  ) {
    this.missingTerms = new Set(criteria.terms)
  }

  async add(file: NoteFile): Promise<void> {
    const {reader} = this
    const {terms, states, tags, backlinks} = this.criteria
    const text = await reader.read(file)
    if (text === undefined) return
    this.fileCount++
    const present = reader.computeOver(text, () => termsIn(text, terms))
    for (const term of present) this.missingTerms.delete(term)
    if (present.length < terms.length) return

    const {settings, entries} = await reader.parse(file, text)
    const hasTags = tags.inFile(settings)
    const findBacklinks = backlinks && reader.computeOver(text, () => backlinks.inFile(file, text, settings))
    if (backlinks && !findBacklinks) return
    for (const entry of entries) {
      await checkDeadline(this.softDeadline)
      if (states.length > 0 && !states.includes(entry.todo?.toLowerCase() ?? '')) continue
      if (!hasTags(entry.tags)) continue
      if (!reader.computeOver(entry.body, () => hasAllTerms(`${entry.heading} ${entry.body}`, terms))) continue
      const links = findBacklinks && reader.computeOver(entry.body, () => findBacklinks(entry))
      if (links?.length !== 0) this.#count({file, fileTitle: titleOf(settings), entry, links})
    }
  }

  page(): Page<Note> {
    const {offset, limit} = this.paging
    // The links within a file are rarely wanted, so in a long list they start a page of their own.
    const beforeOwn = this.matchCount - this.ownLinkCount - offset
    const isLong = this.matchCount > offset + limit
    const length = isLong && beforeOwn > 0 ? Math.min(limit, beforeOwn) : limit
    const page = pageOf(Object.values(this.#kept).flat(), offset, length, this.matchCount)
    const noteOf = (match: NoteMatch): Note =>
      this.reader.computeOver(match.entry.body, () => toNote(match, this.criteria.terms))
    return {...page, items: page.items.map(noteOf)}
  }

  #count(match: NoteMatch): void {
    const {terms, backlinks} = this.criteria
    const {inHeading, inBody, inTargetFile} = this.#kept
    let rank = hasAllTerms(match.entry.heading, terms) ? inHeading : inBody
    if (match.file.real === backlinks?.target.file?.real) rank = inTargetFile
    if (rank === inTargetFile && !backlinks?.target.heading) this.ownLinkCount++
    if (rank.length < this.paging.offset + this.paging.limit) rank.push(match)
    this.matchCount++
  }
}

function toNote({file, fileTitle, entry, links}: NoteMatch, terms: string[]): Note {
  const {outline, todo, priority, tags, line, endLine} = entry
  return {
    path: file.shown,
    file_title: clip(fileTitle, MAX_TITLE_LENGTH) || null,
    outline,
    todo,
    priority,
    tags,
    line,
    end_line: endLine,
    excerpt: links?.[0] ? excerptAround(links[0], entry) : excerptOf(withoutProperties(entry.body), terms),
    ...(links && {
      link_count: links.length,
      link_lines: [...new Set(links.map((link) => link.line))].slice(0, MAX_LINK_LINES),
    }),
  }
}

function excerptAround({line, written}: Backlink, entry: OrgEntry): string {
  const fromItsLine = linesOf(entry).slice(line - entry.line)
  return excerptOf(fromItsLine.join('\n'), [foldLetters(collapseSpace(written))])
}

/** Only the first start of a drawer is tried, since a search from each of many that never end takes quadratic time. */
function withoutProperties(body: string): string {
  const start = body.search(/^[ \t]*:PROPERTIES:$/im)
  return start === -1 ? body : body.slice(0, start) + body.slice(start).replace(/^.*?:END:(?=\n)/is, '')
}
