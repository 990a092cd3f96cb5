// Which files have changes in Emacs that are not on disk yet.
import {existsSync, readFileSync} from 'node:fs'
import {hostname} from 'node:os'
import {basename, dirname, join} from 'node:path'
import {entryAt, isWithin, linkTarget, realPath} from './confine/paths.ts'
import {isRunning} from './process/liveness.ts'
import type {Context} from './tool.ts'
import {inline} from './wording.ts'

/** The Emacs package lists them, since lock files can be switched off. */
function listedAsUnsaved(): string[] {
  const paths = process.env.GTOOLS_UNSAVED_FILES?.split('\n') ?? []
  return paths.filter((path) => path.startsWith('/')).map((path) => realPath(path))
}

/** A modified buffer keeps `.#NAME` beside its file, holding `USER@HOST.PID`. One left by a dead Emacs is ignored. */
function isLockedByEmacs(path: string): boolean {
  const lock = join(dirname(path), `.#${basename(path)}`)
  let owner: string
  try {
    owner = linkTarget(lock) ?? (entryAt(lock)?.isFile() ? readFileSync(lock, 'utf8') : '')
  } catch {
    return false
  }
  const [, host, pid] = /@(.*)\.(\d+)(?::-?\d+)?$/.exec(owner) ?? []
  return pid !== undefined && (host !== hostname() || isRunning(Number(pid)))
}

/** Whether a file is unsaved, under this name or as a hard link. */
export function unsavedTest(): (path: string) => boolean {
  const listed = listedAsUnsaved()
  const inodeOf = (path: string): string | undefined => {
    const entry = entryAt(path)
    return entry?.isFile() && entry.nlink > 1 ? `${entry.dev}:${entry.ino}` : undefined
  }
  const linked = listed.flatMap((path) => (existsSync(path) && inodeOf(path)) || [])
  return (path) =>
    listed.includes(path) || isLockedByEmacs(path) || (linked.length > 0 && linked.includes(inodeOf(path) ?? ''))
}

/** For a read of a file, or of all in a folder. */
export function warnOfUnsaved(path: string, {boundary, warn}: Context): void {
  const listed = listedAsUnsaved().filter((file) => isWithin(path, file) && !boundary.secrets.has(file))
  for (const file of isLockedByEmacs(path) ? [path] : listed.slice(0, 10)) {
    warn(`${inline(boundary.show(file))} has unsaved changes in Emacs, which this answer does not show.`)
  }
}
