// The first half of a search: which files match, and how often. It runs on all cores, and its order is made here.
import {basename} from 'node:path'
import {FirstSorted} from '../../base/paging/first-sorted.ts'
import {tolerateTimeout} from '../../base/paging/page.ts'
import type {AdmittedPath} from '../../base/paths.ts'
import {skipIfSecret} from '../../services/access/boundary.ts'
import {globsBelow, WITHHELD_WARNING} from '../../services/access/secrets.ts'
import type {ReadContext} from '../../services/text/file.ts'
import {holdsPrivateKey, openText} from '../../services/text/file.ts'
import {isReportable} from '../files/entry.ts'
import type {Engine, FileCount} from './engine.ts'
import {countInLegacyFiles, searchableEncoding} from './legacy.ts'
import type {PathPattern} from './path-pattern.ts'
import {absoluteIn, isVisibleIn, type Scope} from './scope.ts'

export interface MatchCounts {
  /** The first of the matching files, by path. */
  files: FileCount[]
  /** Undefined when the deadline came first. */
  totals: {files: number; matches: number} | undefined
}

export interface TreeSearch {
  scope: Scope
  filter: PathPattern | undefined
  /** The pattern has letters that other encodings store in other bytes. */
  isBeyondAscii: boolean
  maxFiles: number
}

export async function countMatchesInTree(
  engine: Engine,
  search: TreeSearch,
  context: Pick<ReadContext, 'boundary' | 'signal' | 'warn'>,
): Promise<MatchCounts> {
  const {scope, filter} = search
  const {secrets} = context.boundary
  const clue = filter?.clue ?? ''
  const isWanted = (path: string): boolean => isVisibleIn(scope, path) && (filter?.matches(path) ?? true)
  // Were the warning to depend on a match, a series of searches could spell out a secret. It comes from the names.
  const isOpen = (path: string): boolean =>
    isWanted(path) && !secrets.has(absoluteIn(scope, path)) && isReportable(absoluteIn(scope, path), context)
  const warnOfSecrets = async (): Promise<void> => {
    // Each glob slows the walk, and most of them name hidden files.
    const globs = globsBelow(scope.folder, secrets.patterns).filter((glob) => isVisibleIn(scope, glob))
    for await (const paths of engine.list(globs)) {
      if (paths.some((path) => isWanted(path) && skipIfSecret(absoluteIn(scope, path), context))) return
    }
  }

  const totals = {files: 0, matches: 0}
  const first = new FirstSorted<FileCount>(search.maxFiles, ({path, count}) => {
    if (!holdsPrivateKey(absoluteIn(scope, path), context.boundary)) return true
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
  const decoded = new Set<string>()
  const addDecoded = async (candidates: AsyncIterable<string[]> | string[][]): Promise<void> => {
    const isNew = (path: string): boolean => !decoded.has(path) && isOpen(path)
    for (const file of (await countInLegacyFiles(engine, scope, candidates, isNew, context)).values()) {
      decoded.add(file.path)
      add(file)
    }
  }
  const countMatches = async (): Promise<void> => {
    if (search.isBeyondAscii && engine.listLegacy) await addDecoded(engine.listLegacy(clue))
    const undecoded: string[] = []
    for await (const counts of engine.countAll(clue, undecoded)) {
      for (const file of counts) if (!decoded.has(file.path) && isOpen(file.path)) add(file)
    }
    await addDecoded([undecoded])
  }
  const warnIfNoFileFits = async (): Promise<void> => {
    for await (const paths of engine.list([`**/*${clue}*`])) if (paths.some(isWanted)) return
    context.warn('No file fits the glob, so nothing was searched. Write it as *.ts, src/** or *.{js,ts}.')
  }

  try {
    await Promise.all([countMatches(), warnOfSecrets()])
    if (filter && totals.files === 0) await warnIfNoFileFits()
    return {files: first.sorted(), totals}
  } catch (error) {
    const files = first.sorted()
    tolerateTimeout(error, files.length > 0, context.warn)
    return {files, totals: undefined}
  }
}

/** A file that was named is searched in its own encoding, and refused if it is binary or a key. */
export async function countMatchesInFile(
  engine: Engine,
  file: AdmittedPath,
  context: ReadContext,
): Promise<MatchCounts> {
  const source = await openText(file, context)
  const encoding = engine.decodes ? searchableEncoding(source) : undefined
  const files: FileCount[] = []
  for await (const counts of engine.count([basename(file.real)], encoding)) {
    files.push(...counts.map((found) => ({...found, encoding})))
  }
  return {files, totals: {files: files.length, matches: files[0]?.count ?? 0}}
}
