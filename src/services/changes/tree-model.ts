// A `TreeModel` is the file system as it would be after some steps, none of which is carried out. It reads an `Entry`
// from the disk when that is first asked for, and the entry keeps its identity wherever it is then put.
import {basename, dirname, join} from 'node:path'
import {ancestry, entryAt, linkTarget, realEntry} from '../../base/paths.ts'
import {permissionsOf} from './modes.ts'
import {type FileTree, readTree, type TreeEntry, toRawPath} from './tree.ts'

export interface EntryPlace {
  parent: Entry
  name: string
}

export interface Entry {
  kind: 'file' | 'folder' | 'link' | 'other'
  /** Its mode in the model, which is undefined where the umask would decide, and the one that it has on the disk. */
  mode?: number
  sourceMode?: number
  /** Of a link. */
  target?: string
  /** Where it is on the disk. Undefined if only the model has it. */
  source?: string
  /** Its source is in the trash. */
  isTrashed: boolean
  /** Its place on the disk. One that lies directly in the trash has none. */
  origin?: EntryPlace
  /** Its place in the model. Undefined once it is removed or trashed there. */
  place?: EntryPlace
  /** Those that have been asked for. Null where there is none. */
  children: Map<string, Entry | null>
}

export const newEntry = (kind: Entry['kind']): Entry => ({kind, isTrashed: false, children: new Map()})

/** Undefined if nothing is there. */
export function readEntry(source: string, isTrashed: boolean): Entry | undefined {
  const stats = entryAt(source)
  if (!stats) return undefined
  if (stats.isSymbolicLink()) return {...newEntry('link'), source, isTrashed, target: linkTarget(source)}
  const found = {source, isTrashed, mode: permissionsOf(stats), sourceMode: permissionsOf(stats)}
  if (stats.isFile()) return {...newEntry('file'), ...found}
  return {...newEntry(stats.isDirectory() ? 'folder' : 'other'), ...found}
}

export class TreeModel {
  readonly #root: Entry = {...newEntry('folder'), source: '/'}

  /** No link is followed. */
  find(path: string): Entry | undefined {
    if (path === '/') return this.#root
    const parent = this.find(dirname(path))
    if (parent?.kind !== 'folder') return undefined
    const name = basename(path)
    if (!parent.children.has(name)) {
      const entry = parent.source === undefined ? undefined : readEntry(join(parent.source, name), parent.isTrashed)
      const place = {parent, name}
      parent.children.set(name, entry ? {...entry, origin: place, place} : null)
    }
    return parent.children.get(name) ?? undefined
  }

  /** The same as `realEntry`, but not through a link that the model has put something else in the place of. */
  realEntry(path: string): string {
    const above = [...ancestry(dirname(path))].map((folder) => this.find(folder))
    return above.some((entry) => entry?.kind === 'link') ? realEntry(path) : path
  }

  /** Undefined if the model has removed or trashed it, or a folder around it. */
  pathOf(entry: Entry): string | undefined {
    if (entry === this.#root) return '/'
    const folder = entry.place && this.pathOf(entry.place.parent)
    return folder && entry.place && join(folder, entry.place.name)
  }

  put(entry: Entry, place: EntryPlace): void {
    this.remove(entry)
    place.parent.children.set(place.name, entry)
    entry.place = place
  }

  remove(entry: Entry): void {
    entry.place?.parent.children.set(entry.place.name, null)
    entry.place = undefined
  }
}

/** The entry, and all in it that has been asked for. */
export function* knownEntriesOf(entry: Entry): Generator<Entry> {
  yield entry
  for (const child of entry.children.values()) if (child) yield* knownEntriesOf(child)
}

/** What the entry holds in the model, where it is at `path`. `isAsOnDisk` tells that nothing has come or gone. */
export async function modelTree(
  entry: Entry,
  path: string,
  signal: AbortSignal,
): Promise<FileTree & {isAsOnDisk: boolean}> {
  const onDisk = entry.source === undefined ? [standIn(entry, path)] : (await readTree(entry.source, signal)).entries
  const replaced = new Set<string>()
  const arrivals: TreeEntry[][] = []
  const visit = async (folder: Entry, above: string): Promise<void> => {
    for (const [name, child] of folder.children) {
      const suffix = `${above}/${name}`
      if (child?.origin?.parent === folder && child.origin.name === name) {
        await visit(child, suffix)
        continue
      }
      replaced.add(suffix)
      const inner = child ? (await modelTree(child, path + suffix, signal)).entries : []
      arrivals.push(inner.map((each) => ({...each, suffix: suffix + each.suffix})))
    }
  }
  await visit(entry, '')
  const staying = onDisk.filter(({suffix}) => suffix === '' || ![...ancestry(suffix)].some((top) => replaced.has(top)))
  const entries = [...staying, ...arrivals.flat()]
  const isAsOnDisk = entry.source !== undefined && staying.length === onDisk.length && entries.length === onDisk.length
  return {top: entry.source ?? path, entries, isAsOnDisk}
}

const standIn = ({kind}: Entry, path: string): TreeEntry => ({
  suffix: '',
  rawPath: toRawPath(path),
  kind,
  size: 0,
  mode: 0,
  uid: 0,
  dev: 0,
  ctimeMs: 0,
})
