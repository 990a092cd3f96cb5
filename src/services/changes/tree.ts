// A file or folder that is to be moved is walked once, and the `FileTree` serves its checks, its preview and its copy.
import {createHash} from 'node:crypto'
import {constants, lstatSync, readdirSync, readFileSync, readlinkSync} from 'node:fs'
import {checkDeadline} from '../../base/deadline.ts'
import {systemCode, ToolError} from '../../base/errors.ts'
import {byName, FolderWalk} from '../../base/walk.ts'
import {inline} from '../../base/wording.ts'

const MAX_ENTRIES = 200_000
const MAX_HASHED_BYTES = 100_000_000

const KINDS: Record<number, TreeEntry['kind']> = {
  [constants.S_IFDIR]: 'folder',
  [constants.S_IFREG]: 'file',
  [constants.S_IFLNK]: 'link',
  [constants.S_IFBLK]: 'device',
  [constants.S_IFCHR]: 'device',
}

export interface TreeEntry {
  /** What follows the top in its path: nothing, or a slash and more. */
  suffix: string
  /** Its path with one character for each byte, since a name need not be UTF-8. */
  rawPath: string
  kind: 'folder' | 'file' | 'link' | 'device' | 'other'
  size: number
  mode: number
  uid: number
  dev: number
  ctimeMs: number
}

export interface FileTree {
  top: string
  /** The top and all below it, each folder before its content. Links are not followed. */
  entries: TreeEntry[]
}

export const bytesOf = (rawPath: string): Buffer => Buffer.from(rawPath, 'latin1')

export const toRawPath = (path: string): string => Buffer.from(path).toString('latin1')

export async function readTree(top: string, signal: AbortSignal): Promise<FileTree> {
  const start = toRawPath(top)
  const entries = [readEntry(start, start)]
  if (entries[0]?.kind !== 'folder') return {top, entries}
  const walk = new FolderWalk(start, listFolder)
  for (const {path} of walk) {
    await checkDeadline(signal)
    if (entries.length === MAX_ENTRIES) {
      throw new ToolError(
        'too_large',
        `${inline(top)} holds over ${MAX_ENTRIES} entries to check`,
        'Take it in parts, or ask the user to.',
      )
    }
    const entry = readEntry(path, start)
    entries.push(entry)
    if (entry.kind === 'folder') walk.enter(path)
  }
  return {top, entries}
}

/** The entry with this index, and all below it. */
export function subtreeOf({top, entries}: FileTree, index: number): FileTree {
  const start = entries[index]?.suffix ?? ''
  let end = index + 1
  while (entries[end]?.suffix.startsWith(`${start}/`)) end++
  const inside = entries.slice(index, end).map((entry) => ({...entry, suffix: entry.suffix.slice(start.length)}))
  return {top: top + start, entries: inside}
}

function readEntry(rawPath: string, start: string): TreeEntry {
  const bytes = bytesOf(rawPath)
  const {size, mode, uid, dev, ctimeMs} = lstatSync(bytes)
  const kind = KINDS[mode & constants.S_IFMT] ?? 'other'
  return {suffix: bytes.toString('utf8', start.length), rawPath, kind, size, mode, uid, dev, ctimeMs}
}

/** Stored fingerprints rely on this order. */
function listFolder(rawPath: string): {name: string}[] {
  try {
    return readdirSync(bytesOf(rawPath), 'latin1')
      .map((name) => ({name}))
      .sort(byName)
  } catch (error) {
    if (systemCode(error) !== 'EACCES') throw error
    const message = `${inline(bytesOf(rawPath).toString())} cannot be read, so what it holds cannot be checked`
    throw new ToolError('denied', message, 'Ask the user whether to make it readable.')
  }
}

/** Tells whether a file or folder has changed, wherever it lies. Past the first 100 MB, only names and sizes count. */
export async function fingerprintOf({top, entries}: FileTree, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256')
  let hashed = 0
  for (const {suffix, kind, size} of entries) {
    await checkDeadline(signal)
    hash.update(`\0${suffix}\0${kind === 'folder' ? 'folder' : size}\0`)
    try {
      if (kind === 'link') hash.update(readlinkSync(top + suffix))
      if (kind !== 'file' || hashed + size > MAX_HASHED_BYTES) continue
      hashed += size
      hash.update(readFileSync(top + suffix))
    } catch {
      // What cannot be read can still be moved.
    }
  }
  return hash.digest('hex')
}

/** Whether anything in it has been written, added or removed since it was read. */
export async function hasChanged({top, entries}: FileTree, signal: AbortSignal): Promise<boolean> {
  const present = await readTree(top, signal)
  return (
    present.entries.length !== entries.length ||
    entries.some(({rawPath, size, ctimeMs}, index) => {
      const entry = present.entries[index]
      return entry?.rawPath !== rawPath || entry.size !== size || entry.ctimeMs !== ctimeMs
    })
  )
}
