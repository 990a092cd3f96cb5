// Listing a folder. `listPaths` finds the paths that a `Listing` asks for, less those that may not be reported, and
// entry.ts gives the `EntryFacts` of each.
import {type Dirent, readdirSync} from 'node:fs'
import {systemCode} from '../../base/errors.ts'
import {byName, FolderWalk} from '../../base/walk.ts'
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {isReportable} from './entry.ts'

export interface Listing {
  /** 1 is the folder's own entries. */
  maxDepth: number
  hidden: boolean
  /** Which entries to yield. Folders are entered either way. */
  includes(entry: Dirent): boolean
}

/** The paths below a folder, each folder before its content, in order of name. Links and `.git` are not entered. */
export async function* listPaths(
  top: string,
  {maxDepth, hidden, includes}: Listing,
  context: Confinement & {softDeadline: AbortSignal},
): AsyncGenerator<string> {
  const walk = new FolderWalk(top, (folder) => (folder === top ? entriesOf(top) : entriesIfReadable(folder, context)))
  for (const {path, entry, depth} of walk) {
    if (!hidden && entry.name.startsWith('.')) continue
    if (!isReportable(path, context)) continue
    if (includes(entry)) yield path
    if (depth >= maxDepth || !entry.isDirectory() || entry.name === '.git') continue
    // The deadline's timer needs a turn of the event loop.
    await new Promise(setImmediate)
    context.softDeadline.throwIfAborted()
    walk.enter(path)
  }
}

const entriesOf = (folder: string): Dirent[] => readdirSync(folder, {withFileTypes: true}).sort(byName)

function entriesIfReadable(folder: string, context: Confinement): Dirent[] {
  try {
    return entriesOf(folder)
  } catch (error) {
    context.warn(`Could not list ${inline(context.boundary.show(folder))} (${systemCode(error)}).`)
    return []
  }
}
