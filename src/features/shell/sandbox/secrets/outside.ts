// What to cover in all that is mounted beside the project. How closely a folder is searched depends on what it is.

import {tryEntryAt} from '../../../../base/entries.ts'
import {libraryOf} from '../../../../services/access/libraries.ts'
import type {ShellContext} from '../../context.ts'
import type {Exposure, TreeKind} from '../places/exposure.ts'
import {findMounts} from './find-mounts.ts'
import {findInstalledSecrets, INSTALLER_SECRET} from './installed.ts'
import type {KeySearch} from './key-search.ts'
import type {OwnSecrets} from './own-secrets.ts'

interface Searches {
  keySearch: KeySearch
  own: OwnSecrets
}

export async function findOutsideSecrets(
  exposure: Exposure,
  searches: Searches,
  context: ShellContext,
): Promise<string[]> {
  // Only root could read what others cannot, but gtools may run as root.
  const isPrivate = (path: string): boolean => ((tryEntryAt(path)?.mode ?? 0) & 0o004) === 0
  const hidden = exposure.systemFolders.includes('/etc')
    ? (await findMounts('/etc', {keySearch: searches.keySearch, isPrivate}, context)).hidden
    : []
  for (const top of exposure.systemFolders.filter((folder) => folder !== '/etc'))
    hidden.push(...(await findInstalledSecrets({top, kind: 'system'}, searches.own, context)))
  for (const [top, kind] of exposure.trees) hidden.push(...(await findSecretsIn(top, kind, searches, context)))
  return hidden
}

async function findSecretsIn(
  top: string,
  kind: TreeKind,
  {keySearch, own}: Searches,
  context: ShellContext,
): Promise<string[]> {
  if (!tryEntryAt(top)?.isDirectory()) return []
  if (kind === 'configured') return (await findMounts(top, {keySearch}, context)).hidden
  if (kind !== 'personal') return findInstalledSecrets({top, kind}, own, context)
  const isPrivate = (path: string): boolean =>
    own.isUnreadable(path) || (INSTALLER_SECRET.test(path) && !context.boundary.secrets.excepts(path))
  const isSkipped = (folder: string): boolean => folder.endsWith('/node_modules') || libraryOf(folder) !== undefined
  const {hidden, skipped} = await findMounts(top, {keySearch, isPrivate, isSkipped}, context)
  for (const library of skipped)
    hidden.push(...(await findInstalledSecrets({top: library, kind: 'downloaded'}, own, context)))
  return hidden
}
