// Untracked files, of which there can be far more than anyone wants to read.
import {type AdmittedPath, asPrefix, isWithin} from '../../base/paths.ts'
import {count, inline} from '../../base/wording.ts'
import type {PathChange} from './change.ts'
import {pathspec, type Repository, type RepositoryFile} from './repository.ts'

const MANY_FILES = 1000
const MAX_FOLDERS = 10

/** The counts by folder take no more of a page than this. */
const SHARE_OF_BUDGET = 0.25

interface FolderCount {
  path: string
  count: number
}

/** A repository that hides its untracked files still shows those of a part that the call names. */
export async function listUntracked(
  repository: Repository,
  {path, file}: {path: AdmittedPath | undefined; file?: RepositoryFile},
  exclusions: string[] = [],
): Promise<PathChange[]> {
  const {layout, context} = repository
  let part = file
  if (layout.hidesUntracked && !part) {
    const reason = 'as this repository sets status.showUntrackedFiles=no'
    if (!path || path.real === layout.top || !isWithin(layout.top, path.real)) {
      context.warn(`Untracked files are not listed, ${reason}. To see some, pass a subfolder or a file as path.`)
      return []
    }
    context.warn(`Untracked files are listed only for ${inline(path.shown)}, ${reason}.`)
    part = repository.file(path)
  }
  const args = ['ls-files', '-z', '--others', '--exclude-standard', '--', ...pathspec(part), ...exclusions]
  const files: PathChange[] = []
  for await (const name of repository.fields(args)) {
    if (!repository.skipIfSecret(name)) files.push({path: repository.show(name), change: 'untracked'})
  }
  return files
}

/** What an answer opens with, if it has many untracked files: the folders that hold the most. */
export function summarizeUntracked(
  repository: Repository,
  changes: PathChange[],
  budget: number,
): {text: string; data: {untracked_by_folder: FolderCount[]}} | undefined {
  const paths = changes.flatMap(({change, path}) => (change === 'untracked' ? path : []))
  if (paths.length <= MANY_FILES) return undefined

  const all = countByFolder(paths.map((path) => repository.context.boundary.absolute(path)))
  const shown: FolderCount[] = []
  let text = 'untracked files by folder:\n'
  for (const folder of all.slice(0, MAX_FOLDERS)) {
    const path = asPrefix(repository.context.boundary.show(folder.path))
    const line = `${folder.count} ${inline(path)}\n`
    if (Buffer.byteLength(text + line) > budget * SHARE_OF_BUDGET) break
    text += line
    shown.push({path, count: folder.count})
  }
  if (shown.length === 0) return undefined
  const others = all.slice(shown.length)
  const rest = others.reduce((sum, folder) => sum + folder.count, 0)
  if (rest > 0) text += `${rest} in ${count(others.length, 'other folder')}\n`
  return {text, data: {untracked_by_folder: shown}}
}

/** Groups the files where their paths first part, and names each group by the deepest folder that holds all of it. */
function countByFolder(files: string[]): FolderCount[] {
  const folders = files.map((file) => file.slice(0, file.lastIndexOf('/') + 1))
  const trunk = folders.reduce(sharedFolder)
  const groups = new Map<string, FolderCount>()
  for (const folder of folders) {
    const branch = folder.slice(0, folder.indexOf('/', trunk.length) + 1)
    const group = groups.get(branch) ?? {path: folder, count: 0}
    groups.set(branch, {path: sharedFolder(group.path, folder), count: group.count + 1})
  }
  return [...groups.values()]
    .sort((a, b) => b.count - a.count)
    .map((group) => ({...group, path: group.path.slice(0, -1) || '/'}))
}

/** Both are absolute and end in a slash. */
function sharedFolder(one: string, other: string): string {
  let shared = one
  while (!other.startsWith(shared)) shared = shared.slice(0, shared.lastIndexOf('/', shared.length - 2) + 1)
  return shared
}
