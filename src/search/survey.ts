// The first half of a search: which files match, and how often. It runs on all cores, and its order is made here.
import {basename} from 'node:path'
import type {AdmittedPath} from '../core/confine/boundary.ts'
import {globsBelow, startsAsPrivateKey, WITHHELD_WARNING} from '../core/confine/secrets.ts'
import {FirstSorted} from '../core/paging/first-sorted.ts'
import {tolerateTimeout} from '../core/paging/page.ts'
import type {Context} from '../core/tool.ts'
import {isReportable} from '../files/entry.ts'
import {openText, readPart} from '../text/file.ts'
import type {Engine, FileCount} from './engine.ts'
import {countInLegacyFiles, searchableEncoding} from './legacy.ts'
import type {PathPattern} from './path-pattern.ts'
import {absoluteIn, isVisibleIn, type Scope} from './scope.ts'

export interface Survey {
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

export async function surveyTree(engine: Engine, search: TreeSearch, context: Context): Promise<Survey> {
  const {scope, filter} = search
  const {secrets} = context.boundary
  const clue = filter?.clue ?? ''
  const isWanted = (path: string): boolean => isVisibleIn(scope, path) && (filter?.matches(path) ?? true)
  // Were the warning to depend on a match, a series of searches could spell out a secret. It comes from the names.
  const isOpen = (path: string): boolean =>
    isWanted(path) && !secrets.has(absoluteIn(scope, path)) && isReportable(absoluteIn(scope, path), context)
  const warnOfSecrets = async (): Promise<void> => {
    for await (const paths of engine.list(globsBelow(scope.folder, secrets.patterns))) {
      if (paths.some((path) => isWanted(path) && context.withholds(absoluteIn(scope, path)))) return
    }
  }

  const totals = {files: 0, matches: 0}
  const first = new FirstSorted<FileCount>(search.maxFiles, ({path, count}) => {
    if (!holdsPrivateKey(absoluteIn(scope, path), context)) return true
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
    const legacy = search.isBeyondAscii ? await countInLegacyFiles(engine, scope, clue, isOpen, context) : undefined
    for (const file of legacy?.values() ?? []) add(file)
    for await (const counts of engine.countAll(clue)) {
      for (const file of counts) if (!legacy?.has(file.path) && isOpen(file.path)) add(file)
    }
  }

  try {
    await Promise.all([countMatches(), warnOfSecrets()])
    return {files: first.sorted(), totals}
  } catch (error) {
    const files = first.sorted()
    tolerateTimeout(error, files.length > 0, context)
    return {files, totals: undefined}
  }
}

/** A file that was named is searched in its own encoding, and refused if it is binary or a key. */
export async function surveyFile(engine: Engine, file: AdmittedPath, context: Context): Promise<Survey> {
  const source = await openText(file, context)
  const encoding = engine.decodes ? searchableEncoding(source) : undefined
  const files: FileCount[] = []
  for await (const counts of engine.count([basename(file.real)], encoding)) {
    files.push(...counts.map((found) => ({...found, encoding})))
  }
  return {files, totals: {files: files.length, matches: files[0]?.count ?? 0}}
}

function holdsPrivateKey(path: string, {boundary}: Context): boolean {
  try {
    return startsAsPrivateKey(readPart(path, 0, 200).bytes.toString()) && !boundary.secrets.excepts(path)
  } catch {
    return false
  }
}
