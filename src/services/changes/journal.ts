// One folder for each change, named `ID-BYTES`, with `entry.json` and the former content of its files by digest.
// A change is `pending` until all of its steps are done. The format is in docs/undo.md.
import {existsSync, lstatSync, readdirSync, readFileSync, statSync, writeFileSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {systemCode, ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {makePrivateFolder} from '../../base/make-folder.ts'
import {entryAt} from '../../base/paths.ts'
import {explainStateError, inStateFolder} from '../../base/state-folder.ts'
import {inline} from '../../base/wording.ts'
import {createDraft, createFile, discard, rename, syncFiles} from './disk.ts'
import {isEntry, isFromLaterRelease, type JournalEntry} from './entry.ts'
import {digestOf, numberOf, type Step} from './steps.ts'

export const KEPT = {days: 30, bytes: 500_000_000, changes: 2000}

/** A change keeps what it has written up to this size, so that an undo can tell later edits from its own. */
export const MAX_MERGED_BYTES = 10_000_000

const ENTRY = 'entry.json'
/** It is only for show, and so is not synced to disk. */
const DIFF = 'diff'
/** Before the digest of new content. That is not synced either: without it, an undo only cannot merge. */
const RESULT = 'new-'
/** Before the number of a dependent step that may have taken effect. */
const BEGUN = 'begun-'
/** How release 0.1.0 marked a folder that it had set aside. */
const INTERRUPTED = 'interrupted.json'

export interface StoredChange {
  entry: JournalEntry
  folder: string
}

export interface UnreadableChange {
  folder: string
  /** What is wrong with its entry. */
  fault: 'missing' | 'damaged' | 'later'
}

/** A change's place in the journal, as the name of its folder tells it. */
interface JournalFolder {
  folder: string
  id: string
  time: number
  bytes: number
  isAside: boolean
}

export const timeOf = (id: string): number => Number.parseInt(id, 36)

/** Ids are times in base 36, so they sort, and none comes back after the journal has been emptied. */
export function nextId(folders: Folders): string {
  const [newest] = journalFolders(folders)
  return Math.max(Date.now(), (newest?.time ?? 0) + 1).toString(36)
}

/** Once this is done, an interruption is rolled back. */
export async function begin(
  change: StoredChange,
  content: {former: Map<string, Buffer>; results: Map<string, Buffer>},
  diff: string,
  signal: AbortSignal,
): Promise<void> {
  const {folder} = change
  inStateFolder(dirname(folder), () => {
    makePrivateFolder(folder)
    writeFileSync(join(folder, DIFF), diff, {mode: 0o600})
  })
  for (const [digest, bytes] of content.former) {
    await checkDeadline(signal)
    inStateFolder(dirname(folder), () => createDraft(join(folder, digest), bytes, 0o600))
  }
  // Until the entry is written, which syncs the folder too, nothing in it counts.
  const kept = [...content.former.keys()].map((digest) => join(folder, digest))
  await syncFiles(kept, signal).catch((error) => {
    throw explainStateError(error, dirname(folder))
  })
  for (const [digest, bytes] of content.results) {
    await checkDeadline(signal)
    if (bytes.length > MAX_MERGED_BYTES) continue
    inStateFolder(dirname(folder), () => writeFileSync(join(folder, RESULT + digest), bytes, {mode: 0o600}))
  }
  writeEntry(change)
}

const markOf = ({entry, folder}: StoredChange, step: Step): string => join(folder, BEGUN + numberOf(entry.steps, step))

/** The disk does not tell whether a dependent step has had its turn, so the journal does. */
export const markAsBegun = (change: StoredChange, step: Step): void =>
  keepContent(change.folder, basename(markOf(change, step)), Buffer.alloc(0))

export const unmarkAsBegun = (change: StoredChange, step: Step): void => discard(markOf(change, step))

export const mayHaveBegun = (change: StoredChange, step: Step): boolean =>
  !step.isDependent || existsSync(markOf(change, step))

export const writeEntry = ({entry, folder}: StoredChange): void =>
  keepContent(folder, ENTRY, Buffer.from(JSON.stringify(entry)))

export function keepContent(folder: string, name: string, bytes: Buffer): void {
  const draft = join(folder, 'draft')
  inStateFolder(dirname(folder), () => {
    discard(draft)
    createFile(draft, bytes, 0o600)
    rename(draft, join(folder, name))
  })
}

function keptFile({folder}: StoredChange, name: string): Buffer | undefined {
  const file = join(folder, name)
  return entryAt(file)?.isFile() ? inStateFolder(dirname(folder), () => readFileSync(file)) : undefined
}

/** Undefined if it is missing or damaged. */
export const keptContent = (change: StoredChange, digest: string): Buffer | undefined =>
  ifIntact(keptFile(change, digest), digest)

/** What the change has written. Undefined if it is large or damaged, or the change is from release 0.1.0. */
export const keptResult = (change: StoredChange, digest: string): Buffer | undefined =>
  ifIntact(keptFile(change, RESULT + digest), digest)

const ifIntact = (bytes: Buffer | undefined, digest: string): Buffer | undefined =>
  bytes && digestOf(bytes) === digest ? bytes : undefined

export const lostContent = ({entry, folder}: StoredChange, digest: string): ToolError =>
  new ToolError(
    'failed',
    `The journal has lost the former content of change ${entry.id}: ${inline(join(folder, digest))} is missing or damaged`,
    'Tell the user.',
  )

export function keptDiff(change: StoredChange): string {
  const diff = keptFile(change, DIFF)
  if (diff) return diff.toString()
  const message = `The journal has lost the diff of change ${change.entry.id}: ${inline(join(change.folder, DIFF))} is missing`
  throw new ToolError('failed', message, 'undo-change with --dry-run shows the way back, which does not need it.')
}

/** The moment at which a change has happened. Returns its folder. */
export function commit({entry, folder}: StoredChange): string {
  return inStateFolder(dirname(folder), () => {
    const destination = join(dirname(folder), `${entry.id}-${sizeOf(folder)}`)
    rename(folder, destination)
    return destination
  })
}

/** Keeps a pending change that cannot be rolled back whole, but does not offer to undo it. Returns its folder. */
export function setAside(folders: Folders): string {
  const {journal, pendingChange} = folders
  return inStateFolder(journal, () => {
    const destination = join(journal, `${nextId(folders)}-${sizeOf(pendingChange)}-aside`)
    rename(pendingChange, destination)
    return destination
  })
}

function sizeOf(path: string): number {
  const stats = statSync(path)
  if (!stats.isDirectory()) return stats.size
  return readdirSync(path).reduce((sum, name) => sum + lstatSync(join(path, name)).size, 0)
}

/** The entry goes first: without it, what is left of a pending folder is known to be waste. */
export function drop(folder: string): void {
  inStateFolder(dirname(folder), () => {
    discard(join(folder, ENTRY))
    discard(folder)
  })
}

export function readChange(folder: string): StoredChange | UnreadableChange {
  let stored: unknown
  try {
    stored = JSON.parse(readFileSync(join(folder, ENTRY), 'utf8'))
  } catch (error) {
    return {folder, fault: systemCode(error) === 'ENOENT' ? 'missing' : 'damaged'}
  }
  if (isEntry(stored)) return {entry: stored, folder}
  return {folder, fault: isFromLaterRelease(stored) ? 'later' : 'damaged'}
}

/** Every change that was made, newest first. Each is read when its turn comes. */
export function* readChanges(folders: Folders): Generator<{id: string} & (StoredChange | UnreadableChange)> {
  for (const {folder, id, isAside} of journalFolders(folders)) {
    if (isAside) continue
    const change = readChange(folder)
    const isPrunedOrAside = 'fault' in change && (!existsSync(folder) || existsSync(join(folder, INTERRUPTED)))
    if (!isPrunedOrAside) yield {id, ...change}
  }
}

/** Drops the oldest changes, but never the newest. */
export function prune(folders: Folders): void {
  const oldest = Date.now() - KEPT.days * 86_400_000
  let total = 0
  journalFolders(folders).forEach(({folder, time, bytes}, index) => {
    total += bytes
    if (index > 0 && (time < oldest || total > KEPT.bytes || index >= KEPT.changes)) drop(folder)
  })
}

function journalFolders({journal}: Folders): JournalFolder[] {
  const names = inStateFolder(journal, () => {
    try {
      return readdirSync(journal)
    } catch (error) {
      if (systemCode(error) === 'ENOENT') return []
      throw error
    }
  })
  return names
    .flatMap((name) => {
      const [, id, bytes, aside] = /^([0-9a-z]+)-(\d+)(-aside)?$/.exec(name) ?? []
      if (id === undefined) return []
      return {folder: join(journal, name), id, time: timeOf(id), bytes: Number(bytes), isAside: aside !== undefined}
    })
    .sort((a, b) => b.time - a.time)
}
