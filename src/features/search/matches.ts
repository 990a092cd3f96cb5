// The second half of a search: the lines of one page. Only the few files that the page touches are read again.
import {isToolError} from '../../base/errors.ts'
import type {Page} from '../../base/paging/page.ts'
import {inline} from '../../base/wording.ts'
import {openText, type ReadContext} from '../../services/text/file.ts'
import type {Line} from '../../services/text/lines.ts'
import {type TextSource, withoutWarnings} from '../../services/text/source.ts'
import type {PlaceInDocument} from '../documents/texts.ts'
import type {FileCount, Hit} from './engine.ts'
import {type Excerpt, readExcerpts, type Spot} from './excerpts.ts'
import {absoluteIn} from './scope.ts'
import type {Search} from './search.ts'

const MAX_LINE_WIDTH = 300
const MAX_LINES_PER_MATCH = 20

export interface Match extends PlaceInDocument {
  path: string
  line: number
  column: number
  text: string
  /** Of a match that spans lines. */
  end_line?: number
  before?: Line[]
  after?: Line[]
  /** Some text of the match is left out, where `…` stands. */
  cut?: true
}

export interface MatchRequest {
  offset: number
  limit: number
  contextLines: number
}

export async function readMatches(
  search: Search,
  request: MatchRequest,
  context: ReadContext & {budget: number},
): Promise<Page<Match>> {
  const {offset, limit} = request
  const {counts} = search
  const wanted = wantedHits(counts.files, offset, limit)
  const hits = await locateHits(
    search,
    wanted.filter(({file}) => !file.isDocument),
  )
  const items: Match[] = []
  for (const range of wanted) {
    const {file} = range
    if (file.isDocument) items.push(...(await matchesInDocument(search, range, request, context)))
    else items.push(...(await matchesInFile(search, file, hits.get(file.path) ?? [], request, context)))
  }
  const total = counts.totals?.matches
  if (total === undefined) return {items, offset, rest: 'timeout'}
  return {items, offset, rest: total > offset + items.length && items.length > 0 ? 'more' : 'none', total}
}

interface Wanted {
  file: FileCount
  /** The range of the file's own matches that falls on the page. */
  from: number
  to: number
}

function wantedHits(files: FileCount[], offset: number, limit: number): Wanted[] {
  let before = 0
  return files.flatMap((file) => {
    const from = Math.max(0, offset - before)
    const to = Math.min(file.count, offset + limit - before)
    before += file.count
    return from < to ? {file, from, to} : []
  })
}

/** One run for the files and one for the decoded copies, each stopped as soon as it has given all that is wanted. */
async function locateHits({engine, decoded}: Search, wanted: Wanted[]): Promise<Map<string, Hit[]>> {
  const progress = new Map(wanted.map((range) => [range.file.path, {...range, seen: 0, hits: [] as Hit[]}]))
  for (const isCopied of new Set(wanted.map(({file}) => file.isCopied))) {
    const group = [...progress.values()].filter(({file}) => file.isCopied === isCopied)
    const paths = group.map(({file}) => file.path)
    for await (const batch of isCopied ? decoded.locate(paths) : engine.locate(paths)) {
      for (const hit of batch) {
        const range = progress.get(hit.path)
        if (!range) continue
        if (range.from <= range.seen && range.seen < range.to) range.hits.push(hit)
        range.seen++
      }
      if (group.every(({seen, to}) => seen >= to)) break
    }
  }
  return new Map([...progress].map(([path, {hits}]) => [path, hits]))
}

async function matchesInDocument(
  {scope, documents}: Search,
  {file, from, to}: Wanted,
  request: MatchRequest,
  context: ReadContext & {budget: number},
): Promise<Match[]> {
  const path = context.boundary.show(absoluteIn(scope, file.path))
  const matches: Match[] = []
  for await (const {text, hits} of documents?.reopen(file.path, from, to) ?? []) {
    const reading = {path, source: text.source, countedMark: 0, byteLength: Buffer.byteLength}
    for (const match of await describeHits(hits, reading, request, context.budget))
      matches.push({...match, ...text.placeOf(match.line)})
  }
  return matches
}

async function matchesInFile(
  {engine, scope, decoded, choice}: Search,
  file: FileCount,
  hits: Hit[],
  request: MatchRequest,
  context: ReadContext & {budget: number},
): Promise<Match[]> {
  const real = absoluteIn(scope, file.path)
  const path = context.boundary.show(real)
  const knownChoice = file.encoding && {codec: file.encoding.codec}
  const source = await openText({real, shown: path}, withoutWarnings(context), knownChoice ?? choice).catch(
    (error: unknown) => {
      if (isToolError(error, 'binary_file')) return undefined
      throw error
    },
  )
  if (!source) return hits.map(({line, byte}) => ({path, line, column: byte + 1, text: '(binary file)', cut: true}))
  if (!knownChoice) decoded.noteEncoding(file.path, source.encoding)
  if (source.lineEnding === 'cr')
    context.warn(`${inline(path)} ends its lines with CR alone, so it was searched as one line.`)

  const countedMark = engine.readsMarks || file.isCopied ? 0 : source.encoding.bomLength
  return describeHits(
    hits,
    {path, source, countedMark, byteLength: byteCounterFor(source, file)},
    request,
    context.budget,
  )
}

/** A text, and how the engine has counted its bytes. */
interface SearchedText {
  path: string
  source: TextSource
  /** The length of a byte order mark that the engine took for part of the first line. */
  countedMark: number
  byteLength(text: string): number
}

async function describeHits(
  hits: Hit[],
  {path, source, countedMark, byteLength}: SearchedText,
  {contextLines}: MatchRequest,
  budget: number,
): Promise<Match[]> {
  const plans = hits.map(({line, lastLine, byte}) => ({
    lastLine,
    before: lineStarts(line - contextLines, line - 1),
    own: [
      {line, byte: line === 1 ? Math.max(0, byte - countedMark) : byte},
      ...lineStarts(line + 1, Math.min(lastLine, line + MAX_LINES_PER_MATCH - 1)),
    ],
    after: lineStarts(lastLine + 1, lastLine + contextLines),
  }))
  const linesPerMatch = Math.max(1, ...plans.map(({own}) => own.length)) + 2 * contextLines
  const excerpts = await readExcerpts(
    source.chunks(),
    plans.flatMap(({before, own, after}) => [...before, ...own, ...after]),
    {
      // One match must fit the budget, at three bytes a character, with room for the summary and the next call.
      width: Math.max(12, Math.min(MAX_LINE_WIDTH, Math.floor(budget / linesPerMatch / 8))),
      byteLength,
    },
  )
  const at = (spots: Spot[]): Excerpt[] => spots.flatMap((spot) => excerpts.get(spot) ?? [])
  const linesAt = (spots: Spot[]): Line[] => at(spots).map(({line, text}) => ({line, text}))

  return plans.flatMap(({lastLine, before, own, after}): Match | [] => {
    const lines = at(own)
    if (!lines[0]) return []
    const {line, column} = lines[0]
    const lacksLines = lastLine - line >= MAX_LINES_PER_MATCH
    return {
      path,
      line,
      column,
      text: lines.map(({text}) => text).join('\n') + (lacksLines ? '…' : ''),
      ...(lastLine > line && {end_line: lastLine}),
      ...(contextLines > 0 && {before: linesAt(before), after: linesAt(after)}),
      ...((lacksLines || lines.some(({isCut}) => isCut)) && {cut: true}),
    }
  })
}

function lineStarts(first: number, last: number): Spot[] {
  const spots: Spot[] = []
  for (let line = Math.max(1, first); line <= last; line++) spots.push({line, byte: 0})
  return spots
}

/** Counts bytes as the engine did: in UTF-8 when the file was decoded, else as they lie in it. */
function byteCounterFor(source: TextSource, file: FileCount): (text: string) => number {
  if (file.isCopied || source.encoding.bomLength > 0) return (text) => Buffer.byteLength(text)
  // U+FFFD stands for one stray byte.
  return (text) => source.encoding.codec.byteLength(text.replaceAll('\ufffd', '?'))
}
