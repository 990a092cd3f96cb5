import {changeKind, type PathChange, submoduleStates} from './change.ts'
import {operationInProgress, rebasedBranch} from './operation.ts'
import {nextField, type Repository} from './repository.ts'

export const AREAS = ['conflicted', 'staged', 'unstaged', 'untracked'] as const

export type Area = (typeof AREAS)[number]

export interface StatusEntry extends PathChange {
  area: Area
  /** What the two sides of a conflict did. */
  conflict?: string
}

export interface Branch {
  /** Null when HEAD is detached, except during a rebase. */
  branch: string | null
  /** Null before the first commit. */
  commit: string | null
  upstream: string | null
  /** Null without an upstream, or when that is gone. */
  ahead: number | null
  behind: number | null
  operation: string | null
}

export const CONFLICTS: Record<string, string> = {
  UU: 'both modified',
  AA: 'both added',
  DD: 'both deleted',
  AU: 'added by us',
  UA: 'added by them',
  DU: 'deleted by us',
  UD: 'deleted by them',
}

/** How many words stand before the path, by type of record, in git's porcelain format 2. */
const WORDS_BEFORE_PATH: Record<string, number> = {'#': 2, '?': 1, 1: 8, 2: 9, u: 10}

/** Submodules count only by their commit. `untracked` is git's mode: `normal` names a folder instead of all that is in it. */
export async function readStatus(
  repository: Repository,
  untracked: 'all' | 'normal' | 'no',
): Promise<{branch: Branch; entries: StatusEntry[]}> {
  const fields = repository.fields([
    ...['status', '--porcelain=v2', '-z', '--branch', '--ahead-behind'],
    ...[`--untracked-files=${untracked}`, '--find-renames', '--ignore-submodules=dirty'],
  ])
  const headers = new Map<string, string>()
  const entries: StatusEntry[] = []
  for await (const record of fields) {
    const words = record.split(' ')
    const [type = '', code = ''] = words
    const name = words.slice(WORDS_BEFORE_PATH[type]).join(' ')
    const origin = type === '2' ? await nextField(fields) : undefined
    if (type === '#') headers.set(code, name)
    else if (!repository.skipIfSecret(name, origin)) {
      entries.push(...toEntries(words, repository.show(name), origin && repository.show(origin)))
    }
  }
  return {branch: await toBranch(headers, repository), entries}
}

function toEntries([type, code = '', kind = '']: string[], path: string, from: string | undefined): StatusEntry[] {
  if (type === '?') return [{area: 'untracked', path, change: 'untracked'}]
  if (type === 'u') return [{area: 'conflicted', path, change: 'conflicted', conflict: CONFLICTS[code]}]
  return (['staged', 'unstaged'] as const).flatMap((area, side) => {
    const letter = code.charAt(side)
    if (letter === '.') return []
    const entry = {area, path, change: changeKind(letter), from: 'RC'.includes(letter) ? from : undefined}
    return kind.startsWith('S') ? {...entry, submodule: submoduleStates(letter)} : entry
  })
}

async function toBranch(headers: Map<string, string>, repository: Repository): Promise<Branch> {
  const head = headers.get('branch.head')
  const commit = headers.get('branch.oid')
  const [ahead = null, behind = null] = headers.get('branch.ab')?.match(/\d+/g)?.map(Number) ?? []
  return {
    branch: (head === '(detached)' ? rebasedBranch(repository) : head) ?? null,
    commit: commit === '(initial)' ? null : (commit ?? null),
    upstream: headers.get('branch.upstream') ?? null,
    ahead,
    behind,
    operation: await operationInProgress(repository),
  }
}
