import type {Stats} from 'node:fs'
import {tryEntryAt} from '../../base/entries.ts'
import {linkTarget} from '../../base/paths.ts'
import {localTime} from '../../base/time.ts'
import {quoteClipped} from '../../base/wording.ts'
import {type Boundary, type Confinement, skipIfSecret} from '../../services/access/boundary.ts'

export type EntryType = 'file' | 'directory' | 'symlink' | 'fifo' | 'socket' | 'device' | 'unknown'

export interface EntryFacts {
  type: EntryType
  size: number | null
  /** In octal, as chmod takes it. */
  mode: string | null
  modified: string | null
  link_target?: string
}

/** All is unknown of an entry that has just gone, or that lies in a folder which can be listed but not entered. */
export function describeEntry(path: string): EntryFacts {
  const stats = tryEntryAt(path)
  if (!stats) return {type: 'unknown', size: null, mode: null, modified: null}
  return {
    type: typeOf(stats),
    size: stats.isFile() ? stats.size : null,
    mode: (stats.mode & 0o7777).toString(8).padStart(3, '0'),
    modified: Number.isNaN(stats.mtime.getTime()) ? null : localTime(stats.mtime),
    link_target: stats.isSymbolicLink() ? linkTarget(path) : undefined,
  }
}

/** Whether a path that a walk came across may be in a result. If it may not, the caller is told. */
export function isReportable(path: string, context: Confinement): boolean {
  if (skipIfSecret(path, context)) return false
  if (!path.includes('\ufffd') || tryEntryAt(path)) return true
  context.warn(
    `A name in the folder ${quoteClipped(lastNameableFolder(path, context.boundary))} is not UTF-8, so no call can name it; it was left out.`,
  )
  return false
}

const lastNameableFolder = (path: string, boundary: Boundary): string =>
  boundary.show(path.slice(0, path.lastIndexOf('/', path.indexOf('\ufffd'))))

function typeOf(stats: Stats): EntryType {
  if (stats.isFile()) return 'file'
  if (stats.isDirectory()) return 'directory'
  if (stats.isSymbolicLink()) return 'symlink'
  if (stats.isFIFO()) return 'fifo'
  return stats.isSocket() ? 'socket' : 'device'
}
