// A secret that was committed or is staged can be read from git's objects, whatever covers its file.
import {statSync} from 'node:fs'
import {dirname, join, relative} from 'node:path'
import {isWithin, realPath} from '../../base/paths.ts'
import {globsBelow} from '../../services/access/secrets.ts'
import {DIFF_FLAGS} from '../git/environment.ts'
import {type GitContext, openRepository, type Repository} from '../git/repository.ts'
import type {Mounts} from './find-mounts.ts'

export interface GitMounts {
  /** The git folders of linked work trees, which lie elsewhere. */
  shown: string[]
  hidden: string[]
}

/** All objects are hidden, but for those of the repositories that are found clean in time. */
export async function gitMounts(
  project: string,
  found: Mounts,
  patienceMs: number,
  context: GitContext,
): Promise<GitMounts> {
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(patienceMs)])
  const shown = new Set<string>()
  const hidden = new Set(found.objects)
  for (const marker of found.repositories.toSorted((a, b) => a.length - b.length)) {
    if (signal.aborted) break
    const opened = await openRepository({path: context.boundary.admit(dirname(marker))}, context).catch(() => undefined)
    if (!opened) continue
    const common = realPath(opened.repository.layout.commonFolder)
    if (await mayHoldSecrets(opened.repository, found.keys, signal)) continue
    hidden.delete(join(common, 'objects'))
    if (isWithin(project, common) || !common.endsWith('/.git') || !context.boundary.contains(dirname(common))) continue
    shown.add(common)
    if (statSync(join(common, 'modules'), {throwIfNoEntry: false})) hidden.add(join(common, 'modules'))
  }
  return {shown: [...shown], hidden: [...hidden]}
}

/** True also if that cannot be told in time. `keys` are files that are secret by their content. */
async function mayHoldSecrets(repository: Repository, keys: string[], signal: AbortSignal): Promise<boolean> {
  const {top} = repository.layout
  const {secrets} = repository.context.boundary
  const pathspecs = [
    ...globsBelow(top, secrets.patterns).map((glob) => `:(glob,icase)${glob}`),
    ...keys.filter((key) => isWithin(top, key)).map((key) => `:(literal)${relative(top, key)}`),
  ]
  const history = [
    'log',
    '--all',
    '--reflog',
    '--full-history',
    '--diff-merges=first-parent',
    '--format=',
    '--name-only',
  ]
  try {
    for (const command of [['ls-files'], [...history, ...DIFF_FLAGS]]) {
      for await (const name of repository.fields([...command, '-z', '--', ...pathspecs], {signal})) {
        const path = join(top, name.trim())
        if (secrets.has(path) || keys.includes(path)) return true
      }
    }
    return false
  } catch {
    return true
  }
}
