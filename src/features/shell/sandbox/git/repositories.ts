// The repositories of a project, each with the secrets that its objects hold. One that has not changed since it was
// last checked costs no run of git.
import {dirname, join} from 'node:path'
import {messageOf} from '../../../../base/errors.ts'
import type {Folders} from '../../../../base/folders.ts'
import {isWithin, realPath} from '../../../../base/paths.ts'
import {type GitContext, openRepository} from '../../../git/repository.ts'
import type {Mounts} from '../secrets/find-mounts.ts'
import {StoredRecord} from '../secrets/records.ts'
import {findSecretsInGit, type HistoryReport, type HistoryRequest} from './history.ts'
import {stampRepository} from './stamp.ts'

export interface CheckedRepository extends HistoryReport {
  top: string
  /** Its git folder, as a real path. That of a submodule or a linked work tree lies elsewhere. */
  commonFolder?: string
  /** Why it could not be checked. */
  failure?: string
}

export interface RepositoryRequest {
  found: Mounts
  /** It changes when the patterns of secrets do. */
  fingerprint: string
  /** How long commits may be read, in all. By default, until the soft deadline. */
  patienceMs?: number
}

interface LastCheck {
  conditions: string
  places: string[]
  stamp: string
  result: CheckedRepository
}

export async function checkRepositories(
  {found, fingerprint, patienceMs}: RepositoryRequest,
  context: GitContext & {folders: Folders},
): Promise<CheckedRepository[]> {
  const impatience = new AbortController()
  const timer = patienceMs && setTimeout(() => impatience.abort(), patienceMs)
  const patience = AbortSignal.any([context.softDeadline, impatience.signal])
  const request = {keys: found.keys, fingerprint, folders: context.folders, patience}
  const checked: CheckedRepository[] = []
  try {
    for (const top of found.repositories.map((marker) => dirname(marker)).sort((a, b) => a.length - b.length)) {
      // Whether a masked file is a fixture that the user has allowed must not depend on how busy the machine is.
      const isNeeded = checked.length === 0 || found.hidden.some((path) => isWithin(top, path))
      checked.push(await checkRepository(top, isNeeded, request, context))
    }
    return checked
  } finally {
    clearTimeout(timer)
  }
}

async function checkRepository(
  top: string,
  isNeeded: boolean,
  request: HistoryRequest,
  context: GitContext,
): Promise<CheckedRepository> {
  const {boundary, signal} = context
  const record = new StoredRecord<LastCheck>(request.folders, 'repositories', top)
  const conditions = JSON.stringify([request.fingerprint, request.keys, boundary.roots])
  const last = record.read()
  if (last?.conditions === conditions && last.stamp === stampRepository(last.places)) return last.result

  const unchecked = {top, secrets: [], suspects: [], isComplete: false}
  if (request.patience.aborted && !isNeeded) return unchecked
  try {
    const marker = join(top, '.git')
    const {repository} = await openRepository({path: boundary.admit(top)}, context)
    if (realPath(repository.layout.top) !== top)
      return {...unchecked, failure: `${boundary.show(marker)} is not its git folder`}
    const commonFolder = realPath(repository.layout.commonFolder)
    const places = [marker, realPath(repository.layout.gitFolder), commonFolder]
    const stamp = stampRepository(places)
    const result = {...(await findSecretsInGit(repository, request)), top, commonFolder}
    if (result.isComplete && stamp !== undefined) record.tryToWrite({conditions, places, stamp, result})
    return result
  } catch (error) {
    signal.throwIfAborted()
    return {...unchecked, failure: messageOf(error)}
  }
}
