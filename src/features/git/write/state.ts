// Where a repository stands: HEAD, a pending merge and the index. Reading it blocks, so that a stopped call can do so too.
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {entryAt} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import type {GitState, PendingMerge} from '../../../services/changes/git-steps.ts'
import {operationInProgress} from '../operation.ts'
import {literally, type Repository} from '../repository.ts'
import {shortHash} from '../revisions.ts'
import {block} from './block.ts'

export type Head = Omit<GitState, 'index'>

export const MERGE_FILES = {heads: 'MERGE_HEAD', message: 'MERGE_MSG', mode: 'MERGE_MODE'} as const

/** With this, git prints every name in ASCII, and takes it back in that form, also one that is not UTF-8. */
export const QUOTED = ['-c', 'core.quotePath=true']

/** The tags of index entries. Git has none for the second. */
export const TAGS = {skipWorkTree: 'S', intentToAdd: 'N'}

export const readHead = (repository: Repository): Head => ({
  branch: repository.tryTextNow(['symbolic-ref', '--quiet', 'HEAD'])?.trim() ?? null,
  commit: tipOf(repository, 'HEAD'),
  merge: readPendingMerge(repository),
})

export const tipOf = (repository: Repository, ref: string): string | null =>
  repository.tryTextNow(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`])?.trim() ?? null

/** These are files in a reftable repository too. */
function readPendingMerge({layout}: Repository): PendingMerge | null {
  const read = (name: string): string => {
    const path = join(layout.gitFolder, name)
    return entryAt(path)?.isFile() ? readFileSync(path, 'utf8') : ''
  }
  const heads = read(MERGE_FILES.heads)
  return heads === '' ? null : {heads, message: read(MERGE_FILES.message), mode: read(MERGE_FILES.mode)}
}

export const mergedCommits = ({merge}: Head): string[] => merge?.heads.match(/\w+/g) ?? []

export function readIndex(repository: Repository): string[] {
  const linesOf = (args: string[]): string[] => {
    const output = repository.tryTextNow([...QUOTED, ...args])
    if (output === undefined) throw new ToolError('failed', 'Git cannot read the index', 'git_status may say why.')
    return output.split('\n').filter(Boolean)
  }
  const onlyIntended = ['--diff-filter=A', '--ita-invisible-in-index', '--ignore-submodules']
  const intended = new Set(linesOf(['diff-files', '--name-only', ...onlyIntended]))
  return linesOf(['ls-files', '--stage', '-t']).map((line) =>
    intended.has(nameIn(line)) ? TAGS.intentToAdd + line.slice(1) : line,
  )
}

export const readState = (repository: Repository): GitState => ({...readHead(repository), index: readIndex(repository)})

const NAMES_AT_ONCE = 200
const LOCK_ATTEMPTS = 20

/** A git that blocks gets its names as arguments, which the system limits. */
export const inBatches = (names: string[]): string[][] =>
  Array.from({length: Math.ceil(names.length / NAMES_AT_ONCE)}, (_, index) =>
    names.slice(index * NAMES_AT_ONCE, (index + 1) * NAMES_AT_ONCE),
  )

/** Makes the index say what a commit says of these files and folders, and leaves all else in it. */
export function resetEntries(repository: Repository, commit: string | null, names: string[]): void {
  for (const batch of inBatches(names)) {
    const args = ['reset', '--quiet', ...(commit ? [commit] : []), '--', ...batch.map(literally)]
    // An editor that sees the repository change takes the index's lock for a moment.
    for (let attempt = 1; repository.withFilters().tryTextNow(args) === undefined; attempt++) {
      if (attempt === LOCK_ATTEMPTS) throw new Error('the index could not be updated')
      block(100)
    }
  }
}

/** Of a line of the index, as git has quoted it. */
export const nameIn = (line: string): string => line.slice(line.indexOf('\t') + 1)

/** The names whose entries are not the same in both. */
export function differingNames(one: string[], other: string[]): Set<string> {
  const onlyIn = (lines: string[], others: Set<string>): string[] => lines.filter((line) => !others.has(line))
  return new Set([...onlyIn(one, new Set(other)), ...onlyIn(other, new Set(one))].map(nameIn))
}

export const keepNames = (state: GitState, isKept: (name: string) => boolean): GitState => ({
  ...state,
  index: state.index.filter((line) => isKept(nameIn(line))),
})

export const isSameHead = (one: Head, other: Head): boolean =>
  one.branch === other.branch && one.commit === other.commit && one.merge?.heads === other.merge?.heads

export const branchName = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, '')

export const describeHead = ({branch, commit}: Head): string =>
  branch === null ? `the detached HEAD at ${shortHash(commit ?? '')}` : branchName(branch)

/** Anything may be done during a bisection. */
export async function refuseIfBusy(repository: Repository, {mayBeMerging = false} = {}): Promise<void> {
  const operation = await operationInProgress(repository)
  if (operation === 'merge' && !mayBeMerging) {
    const hint = 'Conclude it with git_commit, or call git_merge with action abort.'
    throw new ToolError('conflict', 'A merge is in progress', hint)
  }
  if (operation !== null && operation !== 'merge' && operation !== 'bisect') {
    const hint = `No tool continues that. Ask the user to run git ${operation} --continue, or --abort.`
    throw new ToolError('conflict', `The repository is in the middle of git ${operation}`, hint)
  }
  const lock = join(repository.layout.gitFolder, 'index.lock')
  if (entryAt(lock)) {
    const hint = 'Repeat the call in a moment. If the lock stays and no git is running, ask the user to remove it.'
    throw new ToolError('not_ready', `Another git holds ${inline(lock)}`, hint)
  }
}

/** A remote branch that holds the commit, as of the last fetch or push. */
export async function findRemoteWith(repository: Repository, commit: string): Promise<string | undefined> {
  const refs = await repository.text(['for-each-ref', '--format=%(refname)', '--contains', commit, 'refs/remotes'])
  const ref = refs.split('\n').find((each) => each !== '' && !each.endsWith('/HEAD'))
  return ref && branchName(ref)
}

export const isAncestor = async (repository: Repository, older: string, newer: string): Promise<boolean> =>
  (await repository.tryText(['merge-base', '--is-ancestor', older, newer])) !== undefined
