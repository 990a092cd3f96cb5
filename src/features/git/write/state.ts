// Where a repository stands: HEAD, a pending merge and the index. Reading it blocks, so that a stopped call can do so too.

import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {entryAt} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import type {GitState, PendingMerge} from '../../../services/changes/git-steps.ts'
import {operationInProgress} from '../operation.ts'
import type {Repository} from '../repository.ts'
import {abbreviateHash} from '../revisions.ts'
import {readIndex} from './index-entries.ts'

export type Head = Omit<GitState, 'index'>

export const MERGE_FILES = {heads: 'MERGE_HEAD', message: 'MERGE_MSG', mode: 'MERGE_MODE'} as const

export const readHead = (repository: Repository): Head => ({
  branch: repository.tryTextSync(['symbolic-ref', '--quiet', 'HEAD'])?.trim() ?? null,
  commit: tipOf(repository, 'HEAD'),
  merge: readPendingMerge(repository),
})

export const tipOf = (repository: Repository, ref: string): string | null =>
  repository.tryTextSync(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`])?.trim() ?? null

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

export const readState = (repository: Repository): GitState => ({...readHead(repository), index: readIndex(repository)})

export const isSameHead = (one: Head, other: Head): boolean =>
  one.branch === other.branch && one.commit === other.commit && one.merge?.heads === other.merge?.heads

export const branchName = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, '')

export const describeHead = ({branch, commit}: Head): string =>
  branch === null ? `the detached HEAD at ${abbreviateHash(commit ?? '')}` : branchName(branch)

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
