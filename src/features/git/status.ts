import {existsSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {entryAt} from '../../base/paths.ts'
import {changeKind, type PathChange} from './change.ts'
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

const CONFLICTS: Record<string, string> = {
  UU: 'both modified',
  AA: 'both added',
  DD: 'both deleted',
  AU: 'added by us',
  UA: 'added by them',
  DU: 'deleted by us',
  UD: 'deleted by them',
}

/** What each operation keeps in the git folder while it waits. The first that exists counts. */
const OPERATIONS = [
  ['rebase-apply/applying', 'am'],
  ['rebase-apply', 'rebase'],
  ['rebase-merge', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
  ['BISECT_LOG', 'bisect'],
] as const

/** How many words stand before the path, by type of record, in git's porcelain format 2. */
const WORDS_BEFORE_PATH: Record<string, number> = {'#': 2, '?': 1, 1: 8, 2: 9, u: 10}

export async function readStatus(repository: Repository): Promise<{branch: Branch; entries: StatusEntry[]}> {
  await repository.warnOfBlindSpots()
  const fields = repository.fields([
    ...['status', '--porcelain=v2', '-z', '--branch', '--ahead-behind'],
    ...['--untracked-files=all', '--find-renames', '--ignore-submodules=dirty'],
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
      entries.push(...toEntries(type, code, repository.show(name), origin && repository.show(origin)))
    }
  }
  entries.sort((a, b) => AREAS.indexOf(a.area) - AREAS.indexOf(b.area))
  return {branch: toBranch(headers, repository.layout.gitFolder), entries}
}

function toEntries(type: string, code: string, path: string, from: string | undefined): StatusEntry[] {
  if (type === '?') return [{area: 'untracked', path, change: 'untracked'}]
  if (type === 'u') return [{area: 'conflicted', path, change: 'conflicted', conflict: CONFLICTS[code]}]
  return (['staged', 'unstaged'] as const).flatMap((area, side) => {
    const letter = code.charAt(side)
    return letter === '.'
      ? []
      : {area, path, change: changeKind(letter), from: 'RC'.includes(letter) ? from : undefined}
  })
}

function toBranch(headers: Map<string, string>, gitFolder: string): Branch {
  const head = headers.get('branch.head')
  const commit = headers.get('branch.oid')
  const [ahead = null, behind = null] = headers.get('branch.ab')?.match(/\d+/g)?.map(Number) ?? []
  return {
    branch: (head === '(detached)' ? rebasedBranch(gitFolder) : head) ?? null,
    commit: commit === '(initial)' ? null : (commit ?? null),
    upstream: headers.get('branch.upstream') ?? null,
    ahead,
    behind,
    operation: OPERATIONS.find(([marker]) => existsSync(join(gitFolder, marker)))?.[1] ?? null,
  }
}

function rebasedBranch(gitFolder: string): string | undefined {
  const file = ['rebase-merge', 'rebase-apply']
    .map((folder) => join(gitFolder, folder, 'head-name'))
    .find((path) => entryAt(path)?.isFile())
  return file && /^refs\/heads\/(.*)/.exec(readFileSync(file, 'utf8'))?.[1]
}
