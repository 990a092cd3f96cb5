import {readFileSync, readlinkSync} from 'node:fs'
import {dirname} from 'node:path'
import {entryAt, realPath} from '../../../base/paths.ts'
import {permissionsOf} from '../../../services/changes/modes.ts'
import type {WantedEntry} from '../../../services/changes/wanted-tree.ts'

/** To git, nothing lies beyond a link. */
export const statOf = (path: string) => (realPath(dirname(path)) === dirname(path) ? entryAt(path) : undefined)

/** What is at a path, in the form in which the write path can bring it back. */
export function readDiskEntry(path: string): WantedEntry {
  const stats = statOf(path)
  if (stats?.isSymbolicLink()) return {path, kind: 'link', target: readlinkSync(path)}
  if (stats?.isDirectory()) return {path, kind: 'folder', mode: permissionsOf(stats)}
  if (stats?.isFile()) return {path, kind: 'file', bytes: readFileSync(path), mode: permissionsOf(stats)}
  return {path, kind: 'nothing'}
}
