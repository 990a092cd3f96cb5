// Listing a folder. `listPaths` finds the paths that a `Listing` asks for, less those that may not be reported, and
// entry.ts gives the `EntryFacts` of each.
import {type Dirent, opendirSync} from 'node:fs'
import {checkDeadline} from '../../base/deadline.ts'
import {systemCode} from '../../base/errors.ts'
import {byName, FolderWalk} from '../../base/walk.ts'
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {isReportable} from './entry.ts'

const ENTRIES_PER_READ = 256

export interface Listing {
  /** 1 is the folder's own entries. */
  maxDepth: number
  hidden: boolean
  /** Which entries to yield. Folders are entered either way. */
  includes(entry: Dirent): boolean
}

type ListingContext = Confinement & {softDeadline: AbortSignal}

/** The paths below a folder, each folder before its content, in order of name. Links and `.git` are not entered. */
export async function* listPaths(
  top: string,
  {maxDepth, hidden, includes}: Listing,
  context: ListingContext,
): AsyncGenerator<string> {
  // Each folder is read just before it is entered, since the walk itself cannot wait.
  let entries = await entriesOf(top, context.softDeadline)
  const walk = new FolderWalk(top, () => entries)
  for (const {path, entry, depth} of walk) {
    await checkDeadline(context.softDeadline)
    if (!hidden && entry.name.startsWith('.')) continue
    if (!isReportable(path, context)) continue
    if (includes(entry)) yield path
    if (depth >= maxDepth || !entry.isDirectory() || entry.name === '.git') continue
    entries = await entriesIfReadable(path, context)
    walk.enter(path)
  }
}

async function entriesOf(path: string, signal: AbortSignal): Promise<Dirent[]> {
  const entries: Dirent[] = []
  const folder = opendirSync(path, {bufferSize: ENTRIES_PER_READ})
  try {
    for (let entry = folder.readSync(); entry; entry = folder.readSync()) {
      if (entries.push(entry) % ENTRIES_PER_READ === 0) await checkDeadline(signal)
    }
  } finally {
    folder.closeSync()
  }
  return entries.sort(byName)
}

async function entriesIfReadable(folder: string, context: ListingContext): Promise<Dirent[]> {
  try {
    return await entriesOf(folder, context.softDeadline)
  } catch (error) {
    context.softDeadline.throwIfAborted()
    context.warn(`Could not list ${inline(context.boundary.show(folder))} (${systemCode(error)}).`)
    return []
  }
}
