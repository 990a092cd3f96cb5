import {readFileSync, readlinkSync, type Stats} from 'node:fs'
import {dirname} from 'node:path'
import {entryAt, realPath} from '../../../base/paths.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import {KeyScanner} from '../../../services/access/private-key.ts'
import {isPublicBytes} from '../../../services/access/public-content.ts'
import {permissionsOf} from '../../../services/changes/modes.ts'
import type {WantedEntry} from '../../../services/changes/wanted-tree.ts'

/** Like `entryAt`, but to git nothing lies beyond a link. */
export const entryForGit = (path: string): Stats | undefined =>
  realPath(dirname(path)) === dirname(path) ? entryAt(path) : undefined

/** What is at a path, in the form in which the write path can bring it back. */
export function readDiskEntry(path: string): WantedEntry {
  const stats = entryForGit(path)
  if (stats?.isSymbolicLink()) return {path, kind: 'link', target: readlinkSync(path)}
  if (stats?.isDirectory()) return {path, kind: 'folder', mode: permissionsOf(stats)}
  if (stats?.isFile()) return {path, kind: 'file', bytes: readFileSync(path), mode: permissionsOf(stats)}
  return {path, kind: 'nothing'}
}

/** Whether a file with this path and content is a secret, whatever is on disk there today. */
export function isSecretEntry(entry: WantedEntry, {secrets}: Boundary): boolean {
  if (entry.kind !== 'file') return false
  const {path, bytes} = entry
  if (secrets.hasVersion(path, () => isPublicBytes(bytes))) return true
  return new KeyScanner().add(bytes).hasFound && !secrets.excepts(path)
}
