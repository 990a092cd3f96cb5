// The first half of a search: which files match, and how often. It runs on all cores, and its order is made here.
import {basename} from 'node:path'
import type {Warn} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import {byPath, FirstSorted} from '../../base/paging/first-sorted.ts'
import {tolerateTimeout} from '../../base/paging/page.ts'
import {inSlices} from '../../base/paging/slices.ts'
import type {AdmittedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {skipIfSecret} from '../../services/access/boundary.ts'
import {globsBelow, WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {UTF8} from '../../services/text/codec.ts'
import type {EncodingChoice} from '../../services/text/encoding.ts'
import {holdsPrivateKey, openText, type ReadContext} from '../../services/text/file.ts'
import {isReportable} from '../files/entry.ts'
import type {DecodedFiles, Suspect} from './decoded-files.ts'
import type {DocumentSearch} from './document-search.ts'
import type {Engine, FileCount, LeftOut} from './engine.ts'
import {PassedOver} from './passed-over.ts'
import type {PathPattern} from './path-pattern.ts'
import {absoluteIn, isVisibleIn, type Scope, type SearchContext} from './scope.ts'

/** In a larger tree, the files that were passed over are counted only if nothing has matched. */
const MAX_FILES_TO_ACCOUNT = 5000

export interface MatchCounts {
  /** The first of the matching files, by path. */
  files: FileCount[]
  /** Undefined when the deadline came first. */
  totals: {files: number; matches: number} | undefined
  passedOver: PassedOver
}

export interface TreeSearch {
  scope: Scope
  filter: PathPattern | undefined
  decoded: DecodedFiles
  documents: DocumentSearch | undefined
  /** Files that are not UTF-8 may match even where their bytes do not, so a second walk looks for them. */
  decodesAll: boolean
  maxFiles: number
}

export async function countMatchesInTree(
  engine: Engine,
  search: TreeSearch,
  context: Pick<SearchContext, 'boundary' | 'softDeadline' | 'warn'>,
): Promise<MatchCounts> {
  const {scope, filter, decoded, documents} = search
  const {secrets} = context.boundary
  const paced = <Item>(batches: AsyncIterable<Item[]> | Item[][]) => inSlices(batches, context.softDeadline)
  const clue = filter?.clue ?? ''
  const isWanted = (path: string): boolean => isVisibleIn(scope, path) && (filter?.matches(path) ?? true)
  // Were the warning to depend on a match, a series of searches could spell out a secret. It comes from the names.
  const isSearchable = (path: string): boolean =>
    isWanted(path) && !secrets.has(absoluteIn(scope, path)) && isReportable(absoluteIn(scope, path), context)
  const warnOfSecrets = async (): Promise<void> => {
    // Each glob slows the walk, and most of them name hidden files.
    const globs = globsBelow(scope.folder, secrets.patterns).filter((glob) => isVisibleIn(scope, glob))
    for await (const paths of paced(engine.list(globs))) {
      if (paths.some((path) => isWanted(path) && skipIfSecret(absoluteIn(scope, path), context))) return
    }
  }

  const totals = {files: 0, matches: 0}
  const passedOver = new PassedOver(context.boundary)
  const documentPaths = new Set<string>()
  const first = new FirstSorted<FileCount>(search.maxFiles, ({path, count, isDocument}) => {
    if (isDocument || !holdsPrivateKey(absoluteIn(scope, path), context.boundary)) return true
    context.warn(WITHHELD_WARNING)
    totals.files--
    totals.matches -= count
    return false
  })
  const add = (file: FileCount): void => {
    totals.files++
    totals.matches += file.count
    first.add(file)
  }
  const countMatches = async (): Promise<void> => {
    const suspects = new Map<string, Suspect>()
    if (search.decodesAll) {
      for await (const paths of paced(engine.listBeyondAscii(clue))) {
        for (const path of paths) {
          if (isSearchable(path) && !decoded.isUtf8(path, {hasHighBytes: true})) suspects.set(path, {path, count: 0})
        }
      }
    }
    const leftOut: LeftOut = {
      refused: [],
      maxFilesToAccount: documents ? Number.POSITIVE_INFINITY : MAX_FILES_TO_ACCOUNT,
    }
    const isSuspect = (path: string): boolean => (search.decodesAll ? suspects.has(path) : !decoded.isUtf8(path))
    for await (const counts of paced(engine.countAll(clue, leftOut))) {
      for (const file of counts.filter(({path}) => isSearchable(path))) {
        // A PDF need not hold a NUL, and its bytes may match.
        if (documents?.takes(file.path)) documentPaths.add(file.path)
        else if (isSuspect(file.path)) suspects.set(file.path, file)
        else add(file)
      }
    }
    for (const path of leftOut.refused.filter(isSearchable)) suspects.set(path, {path, count: 0, isRefused: true})
    for (const path of suspects.keys()) if (documents?.takes(path)) documentPaths.add(path)
    for (const path of documentPaths) suspects.delete(path)
    for await (const file of decoded.recount([...suspects.values()].sort(byPath))) add(file)
    await countPassedOver(leftOut.passedOver ?? (first.sorted().length === 0 ? await findPassedOver() : undefined))
    for (const file of (await documents?.count([...documentPaths].sort())) ?? []) add(file)
    if (documents?.stoppedAt) throw documentsUnfinished(documents.stoppedAt, context.warn)
  }
  const findPassedOver = async (): Promise<string[] | undefined> => {
    const leftOut: LeftOut = {refused: [], maxFilesToAccount: Number.POSITIVE_INFINITY}
    for await (const _counts of paced(engine.countAll(clue, leftOut)));
    return leftOut.passedOver
  }
  const countPassedOver = async (all: string[] | undefined): Promise<void> => {
    passedOver.isCounted = all !== undefined
    for await (const paths of paced([all?.sort() ?? []])) {
      for (const path of paths.filter((each) => isSearchable(each) && !decoded.hasDealtWith(each))) {
        if (documents?.takes(path)) documentPaths.add(path)
        else passedOver.add(absoluteIn(scope, path))
      }
    }
  }
  const warnIfNoFileFits = async (): Promise<void> => {
    for await (const paths of paced(engine.list([`**/*${clue}*`]))) if (paths.some(isWanted)) return
    context.warn('No file fits the glob, so nothing was searched. Write it as *.ts, src/** or *.{js,ts}.')
  }

  try {
    await Promise.all([countMatches(), warnOfSecrets()])
    if (filter && totals.files === 0) await warnIfNoFileFits()
    return {files: first.sorted(), totals, passedOver}
  } catch (error) {
    const files = first.sorted()
    tolerateTimeout(error, files.length > 0, context.warn)
    return {files, totals: undefined, passedOver}
  }
}

function documentsUnfinished(stoppedAt: string, warn: Warn): ToolError {
  warn(
    `The search stopped at ${inline(stoppedAt)}. What was converted is kept, so a repeat gets further, unless that one file is too slow.`,
  )
  return new ToolError(
    'timeout',
    'The deadline came before all documents were searched',
    'Repeat the call, or narrow it.',
  )
}

interface FileSearch extends Pick<TreeSearch, 'decoded' | 'documents'> {
  file: AdmittedPath
  choice: EncodingChoice
}

/** A file that was named is searched in its own encoding, and refused if it is binary or a key. */
export async function countMatchesInFile(
  engine: Engine,
  {file, decoded, documents, choice}: FileSearch,
  context: ReadContext,
): Promise<MatchCounts> {
  const passedOver = new PassedOver(context.boundary)
  if (documents?.takes(basename(file.real))) {
    const files = await documents.count([basename(file.real)])
    const {stoppedAt} = documents
    if (stoppedAt) tolerateTimeout(documentsUnfinished(stoppedAt, context.warn), files.length > 0, context.warn)
    const totals = {files: files.length, matches: files[0]?.count ?? 0}
    return {files, totals: stoppedAt ? undefined : totals, passedOver}
  }
  const source = await openText(file, context, choice)
  const {encoding} = source
  await decoded.warnIfInvalidLater(source, file.shown)
  const path = basename(file.real)
  const refused: string[] = []
  let count = 0
  for await (const counts of engine.count([path], refused)) count = counts[0]?.count ?? count

  const files: FileCount[] = []
  if (encoding.codec !== UTF8 || encoding.undecodable || refused.length > 0) {
    for await (const found of decoded.recount([{path, count, isRefused: refused.length > 0}])) files.push(found)
  } else if (count > 0) files.push({path, count})
  return {files, totals: {files: files.length, matches: files[0]?.count ?? 0}, passedOver}
}
