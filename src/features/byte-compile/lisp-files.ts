// Which files are Emacs Lisp, and which project they belong to.

import {basename, dirname, relative} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {tryEntryAt, tryToList} from '../../base/entries.ts'
import {type AdmittedPath, holdsHome, isWithin, workTreeOf} from '../../base/paths.ts'
import {byName, FolderWalk} from '../../base/walk.ts'
import type {Boundary} from '../../services/access/boundary.ts'
import {createIgnoreTest} from '../search/ignore-files.ts'
import {tryToReadStart} from '../shell/sandbox/toolchain/file-start.ts'
import type {CompileContext} from './context.ts'

/** What a package manager has installed is not the project's own. */
const PASSED_OVER = /^(\..*|node_modules|elpa|straight|elpaca|eln-cache)$/s

/** These are read as data, and never loaded. */
const DIRECTORY_VARIABLES = /^\.dir-locals(-2)?\.el$/

const DESCRIPTION_BYTES = 1000

export const isLispSource = (path: string): boolean =>
  (path.endsWith('.el') || basename(path) === '.emacs') && !DIRECTORY_VARIABLES.test(basename(path))

/** That is data too, which package.el reads. */
const describesPackage = (path: string): boolean =>
  path.endsWith('-pkg.el') && /^\(define-package\s/m.test(tryToReadStart(path, DESCRIPTION_BYTES))

/** Those below a folder, but for hidden and ignored ones. Secrets are among them. */
export async function listLispFiles(
  folder: string,
  {folders, signal}: Pick<CompileContext, 'folders' | 'signal'>,
): Promise<string[]> {
  const isIgnored = createIgnoreTest({folder, hidden: false, ignored: false}, '.rgignore', folders)
  const files: string[] = []
  const walk = new FolderWalk(folder, (each) => tryToList(each).sort(byName))
  for (const {path, entry} of walk) {
    await checkDeadline(signal)
    const isWanted = entry.isDirectory() || (entry.isFile() && isLispSource(path) && !describesPackage(path))
    if (!isWanted || PASSED_OVER.test(entry.name) || isIgnored(relative(folder, path))) continue
    if (entry.isDirectory()) walk.enter(path)
    else files.push(path)
  }
  return files
}

export const isFolder = ({real}: AdmittedPath): boolean => tryEntryAt(real)?.isDirectory() === true

/**
 * The git work tree, else the working directory, else the folder itself. It lies in the roots, and is never the home
 * folder, so a file that lies loose there has none.
 */
export function findLispProject(path: AdmittedPath, boundary: Boundary): string | undefined {
  const folder = isFolder(path) ? path.real : dirname(path.real)
  return [workTreeOf(folder), boundary.workingDirectory, folder].find(
    (each) =>
      each !== undefined && isWithin(each, folder) && boundary.contains(each) && !holdsHome(each, boundary.folders),
  )
}

/** The file's own folder, and then the project's others, the nearest first. */
export function orderFoldersFor(file: string, projectFolders: string[]): string[] {
  const own = dirname(file)
  const distanceTo = (folder: string): number => relative(own, folder).split('/').length
  return [own, ...projectFolders.filter((folder) => folder !== own).sort((a, b) => distanceTo(a) - distanceTo(b))]
}
