// The repositories of a project, each with the secrets that its objects hold.
import {dirname, join} from 'node:path'
import {messageOf} from '../../../../base/errors.ts'
import type {Folders} from '../../../../base/folders.ts'
import {isWithin, realPath} from '../../../../base/paths.ts'
import {type GitContext, openRepository} from '../../../git/repository.ts'
import type {Mounts} from '../secrets/find-mounts.ts'
import {findSecretsInGit, type HistoryReport} from './history.ts'

export interface CheckedRepository extends HistoryReport {
  top: string
  /** Its git folder, as real path. That of a submodule or a linked work tree lies elsewhere. */
  commonFolder?: string
  /** Why it could not be checked. */
  failure?: string
}

export interface RepositoryRequest {
  found: Mounts
  /** That of the patterns of secrets. */
  fingerprint: string
  /** How long commits may be read, in all. By default, until the soft deadline. */
  patienceMs?: number
}

export async function checkRepositories(
  {found, fingerprint, patienceMs}: RepositoryRequest,
  context: GitContext & {folders: Folders},
): Promise<CheckedRepository[]> {
  const impatience = new AbortController()
  const timer = patienceMs && setTimeout(() => impatience.abort(), patienceMs)
  const patience = AbortSignal.any([context.softDeadline, impatience.signal])
  const tops = found.repositories.map((marker) => dirname(marker)).sort((a, b) => a.length - b.length)

  async function check(top: string): Promise<CheckedRepository> {
    const unchecked = {top, secrets: [], suspects: [], isComplete: false}
    // Whether a masked file is a fixture that the user has allowed must not depend on how busy the machine is.
    const isNeeded = top === tops[0] || found.hidden.some((path) => isWithin(top, path))
    if (patience.aborted && !isNeeded) return unchecked
    try {
      const {repository} = await openRepository({path: context.boundary.admit(top)}, context)
      if (realPath(repository.layout.top) !== top)
        return {...unchecked, failure: `${context.boundary.show(join(top, '.git'))} is not its git folder`}
      const request = {keys: found.keys, fingerprint, folders: context.folders, patience}
      const report = await findSecretsInGit(repository, request)
      return {...report, top, commonFolder: realPath(repository.layout.commonFolder)}
    } catch (error) {
      context.signal.throwIfAborted()
      return {...unchecked, failure: messageOf(error)}
    }
  }

  try {
    const checked: CheckedRepository[] = []
    for (const top of tops) checked.push(await check(top))
    return checked
  } finally {
    clearTimeout(timer)
  }
}
