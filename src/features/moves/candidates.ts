// The files that may hold a reference which a move breaks: those that have its name, and those that it takes along.

import {basename, dirname, extname} from 'node:path'
import {tryEntryAt} from '../../base/entries.ts'
import {isToolError} from '../../base/errors.ts'
import {holdsHome, isWithin, outermost, workTreeOf} from '../../base/paths.ts'
import {escapeRegExp, inline} from '../../base/wording.ts'
import type {Boundary} from '../../services/access/boundary.ts'
import {libraryOf} from '../../services/access/libraries.ts'
import {absoluteIn, isVisibleIn, type Scope, type SearchContext} from '../search/scope.ts'
import {chooseEngine} from '../search/search.ts'
import type {PathMove} from './disk/path-move.ts'
import {referenceRulesOf} from './readers/by-language.ts'

const MAX_CANDIDATES = 5000

/** A move does not wait longer for a search of its project, and of the folders around that. */
const PROJECT_SEARCH_MS = 10_000
const WIDER_SEARCH_MS = 3000

/** Such a file is imported by the name of its folder. */
const STANDS_FOR_FOLDER = /^(index\.(d\.)?[cm]?[jt]sx?|__init__\.pyi?|mod\.rs)$/

/** `'..'` in a script, and `from .. import` in Python. */
const IMPORT_OF_DOTS = String.raw`['"]\.[./]*['"]|from\s*\.+\s*import`

/** `../a`, `'..'`, and `from ..a import`. */
const LEADS_UPWARDS = String.raw`\.\.[/'"]|from\s*\.\.`

export interface MoveCandidates {
  files: Set<string>
  /** Why some may be missing. */
  gaps: string[]
}

/** Each reference to what moves has one of these in it, or nothing but dots. */
export function namesOf({from, isFolder}: PathMove): string[] {
  const name = basename(from)
  const isImported = !isFolder && (referenceRulesOf(from).import !== undefined || extname(from) === '.json')
  const names = [isImported ? name.replace(/(?<=.)(\.d(?=\.[cm]?ts$))?\.\w+$/, '') : name]
  if (STANDS_FOR_FOLDER.test(name)) names.push(basename(dirname(from)))
  return [...new Set(names.flatMap((each) => [each, encodeURI(each), each.replaceAll(' ', '%20')]))]
}

/**
 * The folders to search, nearest first: the repository, as far as it is within the roots. Without one, nothing says
 * where the project ends, so the whole root follows.
 */
export function foldersToSearch({from}: PathMove, boundary: Boundary): [project: string, ...wider: string[]] {
  const folder = dirname(from)
  const [root = folder] = outermost(boundary.roots.filter((each) => isWithin(each, folder)))
  const workTree = workTreeOf(folder)
  if (workTree !== undefined && !holdsHome(workTree, boundary.folders))
    return [isWithin(root, workTree) ? workTree : root]
  const {workingDirectory} = boundary
  const isInProject = isWithin(workingDirectory, folder) && isWithin(root, workingDirectory)
  const project = isInProject && !holdsHome(workingDirectory, boundary.folders) ? workingDirectory : folder
  return project === root ? [root] : [project, root]
}

export const nameFolder = (folder: string, boundary: Boundary): string =>
  folder === boundary.workingDirectory ? 'the working directory' : inline(boundary.show(folder))

export async function findMoveCandidates(move: PathMove, context: SearchContext): Promise<MoveCandidates> {
  const {boundary} = context
  const found: MoveCandidates = {files: new Set(), gaps: []}
  const dots = STANDS_FOR_FOLDER.test(basename(move.from)) ? [IMPORT_OF_DOTS] : []
  const regex = [...namesOf(move).map(patternOfName), ...dots].join('|')
  if (tryEntryAt(move.from)?.isFile() && !boundary.secrets.has(move.from)) found.files.add(move.from)
  for (const [index, folder] of foldersToSearch(move, boundary).entries()) {
    // The hidden folders of a home are mostly caches.
    const isProject = index === 0 && !holdsHome(folder, boundary.folders)
    const scope = {folder, hidden: isProject, ignored: false}
    await addMatchingFiles(found, {scope, regex, limit: isProject ? PROJECT_SEARCH_MS : WIDER_SEARCH_MS}, context)
  }
  if (move.isFolder) {
    const scope = {folder: move.from, hidden: true, ignored: false}
    await addMatchingFiles(found, {scope, regex: LEADS_UPWARDS, limit: PROJECT_SEARCH_MS}, context)
  }
  return found
}

/** A short name would match most files, were it not taken as a word. It may follow a compiler's flag. */
function patternOfName(name: string): string {
  const start = /^\w/.test(name) ? String.raw`(?:\b|-[IL])` : ''
  const end = /\w$/.test(name) ? String.raw`\b` : ''
  return start + escapeRegExp(name).replace(/[\r\n]/g, '.') + end
}

async function addMatchingFiles(
  {files, gaps}: MoveCandidates,
  {scope, regex, limit}: {scope: Scope; regex: string; limit: number},
  context: SearchContext,
): Promise<void> {
  const name = nameFolder(scope.folder, context.boundary)
  const isInstalled = (path: string): boolean => libraryOf(path) !== libraryOf(scope.folder)
  const timer = AbortSignal.timeout(limit)
  const softDeadline = AbortSignal.any([context.softDeadline, timer])
  let isSearching = false
  // An engine warns of itself when it is made. From then on, it warns of what it cannot read.
  const warn = (): void => {
    if (isSearching) gaps.push(`not all of ${name} could be read`)
  }
  try {
    const query = {regex, ignoreCase: false, multiline: false}
    const engine = chooseEngine(context.env)(scope, query, {...context, softDeadline, warn})
    isSearching = true
    for await (const counts of engine.countAll('', {refused: [], maxFilesToAccount: 0})) {
      for (const {path} of counts) {
        const file = absoluteIn(scope, path)
        if (isVisibleIn(scope, path) && !isInstalled(file) && !context.boundary.secrets.has(file)) files.add(file)
      }
      if (files.size <= MAX_CANDIDATES) continue
      gaps.push(`over ${MAX_CANDIDATES} files would have to be read`)
      return
    }
  } catch (error) {
    context.signal.throwIfAborted()
    if (timer.aborted || context.softDeadline.aborted) gaps.push(`there was no time to search all of ${name}`)
    else if (isToolError(error, 'missing_dependency')) gaps.push('neither ripgrep nor git is installed to search with')
    else if (isToolError(error, 'failed')) gaps.push(`the search of ${name} failed`)
    else throw error
  }
}
