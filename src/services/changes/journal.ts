// One folder for each change, named `ID-BYTES`, with `entry.json` and the former content of its files by digest.
// A change is `pending` until all of its steps are done. The format is in docs/changes.md.
import {existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import type {Folders} from '../../base/folders.ts'
import {createFile, discard, rename} from './disk.ts'
import type {BufferStep, Step} from './steps.ts'

export const JOURNAL_VERSION = 1

export const KEPT = {days: 30, bytes: 500_000_000, changes: 2000}

const ENTRY = 'entry.json'
/** It is only for show, and so is not synced to disk. */
const DIFF = 'diff'

export interface JournalEntry {
  version: number
  id: string
  time: string
  tool: string
  summary: string
  conversation: string | null
  undoes: string | null
  steps: Step[]
  buffers?: BufferStep[]
}

export interface StoredChange {
  entry: JournalEntry
  folder: string
}

/** Ids are times in base 36, so they sort, and none comes back after the journal has been emptied. */
export function nextId(folders: Folders): string {
  const [newest] = journalFolders(folders)
  return Math.max(Date.now(), (newest?.time ?? 0) + 1).toString(36)
}

/** From here on, an interruption is rolled back. */
export function begin(
  folders: Folders,
  entry: JournalEntry,
  formerContent: Map<string, Buffer>,
  diff: string,
): StoredChange {
  const folder = folders.pendingChange
  mkdirSync(folder, {recursive: true, mode: 0o700})
  for (const [digest, bytes] of formerContent) keepContent(folder, digest, bytes)
  writeFileSync(join(folder, DIFF), diff, {mode: 0o600})
  keepContent(folder, ENTRY, Buffer.from(JSON.stringify(entry)))
  return {entry, folder}
}

export function keepContent(folder: string, name: string, bytes: Buffer): void {
  const draft = join(folder, 'draft')
  discard(draft)
  createFile(draft, bytes, 0o600)
  rename(draft, join(folder, name))
}

export const keptContent = ({folder}: StoredChange, digest: string): Buffer | undefined =>
  existsSync(join(folder, digest)) ? readFileSync(join(folder, digest)) : undefined

export const keptDiff = (change: StoredChange): string => keptContent(change, DIFF)?.toString() ?? ''

/** The moment at which a change has happened. Returns its folder. */
export function commit({entry, folder}: StoredChange): string {
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
  const destination = join(dirname(folder), `${entry.id}-${bytes}`)
  rename(folder, destination)
  return destination
}

/** Keeps the content of a change that could not be rolled back whole, but does not offer to undo it. */
export function setAside(change: StoredChange): string {
  const destination = commit(change)
  renameSync(join(destination, ENTRY), join(destination, 'interrupted.json'))
  return destination
}

/** The entry goes first: without it, what is left of the folder is known to be waste. */
export function drop(folder: string): void {
  discard(join(folder, ENTRY))
  discard(folder)
}

export function readChange(folder: string): StoredChange | undefined {
  const file = join(folder, ENTRY)
  return existsSync(file) ? {entry: JSON.parse(readFileSync(file, 'utf8')), folder} : undefined
}

/** Newest first. `skipped` hears of each entry that is damaged, or from a later release. */
export function readJournal(folders: Folders, skipped: (folder: string) => void): StoredChange[] {
  return journalFolders(folders).flatMap(({folder}) => {
    try {
      const change = readChange(folder)
      if (!change || change.entry.version === JOURNAL_VERSION) return change ?? []
    } catch {
      // It is reported below.
    }
    skipped(folder)
    return []
  })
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

function journalFolders({journal}: Folders): {folder: string; time: number; bytes: number}[] {
  const names = existsSync(journal) ? readdirSync(journal) : []
  return names
    .flatMap((name) => {
      const [, id, bytes] = /^([0-9a-z]+)-(\d+)$/.exec(name) ?? []
      return id ? {folder: join(journal, name), time: Number.parseInt(id, 36), bytes: Number(bytes)} : []
    })
    .sort((a, b) => b.time - a.time)
}
