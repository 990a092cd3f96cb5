// What a command has written, as its upper folder tells it. That has a copy of each file that was opened for writing,
// and a character device for each entry that was removed.
import {chmodSync, type Dirent, readdirSync, readlinkSync, type Stats, statSync} from 'node:fs'
import {join} from 'node:path'
import {checkDeadline} from '../../../base/deadline.ts'
import type {Environment} from '../../../base/folders.ts'
import {entryAt} from '../../../base/paths.ts'
import {byName} from '../../../base/walk.ts'
import {permissionsOf} from '../../../services/changes/modes.ts'
import {readPart} from '../../../services/text/file.ts'
import {layerArguments, runBesideOverlay} from './mount.ts'

/** bubblewrap takes 9,000 arguments. */
const NAMES_PER_RUN = 2000

const COMPARED_BYTES = 1024 * 1024

export interface WrittenEntry {
  /** Relative to the project. */
  name: string
  /** `other` is a socket, a pipe, or anything under a name that is not UTF-8. */
  kind: 'file' | 'link' | 'folder' | 'nothing' | 'other'
  mode: number
  size: number
  /** What the real project has under that name. */
  real: 'nothing' | 'folder' | 'other'
}

/** A folder that lies over others, with the names in those that it does not have. */
interface Overlap {
  name: string
  unmentioned: string[]
  /** The folders under it, the uppermost first. */
  below: string[]
}

export interface OverlayLayers {
  project: string
  upper: string
  /** All that lies under `upper`, the lowest first, which is the project. */
  lower: string[]
}

/** Each folder comes before what is in it. A folder that was there already, with the same mode, is left out. */
export async function readWritten(
  layers: OverlayLayers,
  context: {env: Environment; signal: AbortSignal},
): Promise<WrittenEntry[]> {
  const {project} = layers
  const written: WrittenEntry[] = []
  const overlaps: Overlap[] = []
  const realKindOf = (name: string, below: string[]): WrittenEntry['real'] => {
    const path = join(project, name)
    const stats = below.includes(join(path, '..')) ? entryAt(path) : undefined
    if (!stats) return 'nothing'
    return stats.isDirectory() ? 'folder' : 'other'
  }

  const visit = async (folder: string, below: string[]): Promise<void> => {
    const entries = unlockAndList(join(layers.upper, folder))
    if (folder !== '') overlaps.push({name: folder, below, unmentioned: findUnmentioned(below, entries)})
    for (const entry of entries) {
      await checkDeadline(context.signal)
      const name = join(folder, entry.name)
      const path = join(layers.upper, name)
      const stats = entryAt(path)
      const formers = below.map((each) => join(each, entry.name)).filter((each) => entryAt(each))
      const kind = kindOf(stats)
      const mode = stats ? permissionsOf(stats) : 0
      if (kind === 'file' && (mode & 0o400) === 0) chmodSync(path, mode | 0o400)
      const former = formers[0] === undefined ? undefined : entryAt(formers[0])
      const isOldFolder = kind === 'folder' && former?.isDirectory() && permissionsOf(former) === mode
      if (!isOldFolder)
        written.push({name, kind, mode, size: kind === 'file' ? (stats?.size ?? 0) : 0, real: realKindOf(name, below)})
      if (kind === 'folder') await visit(name, leadingFolders(formers))
    }
  }
  const topMode = permissionsOf(statSync(layers.upper))
  if (topMode !== permissionsOf(statSync(project)))
    written.push({name: '.', kind: 'folder', mode: topMode, size: 0, real: 'folder'})
  await visit('', layers.lower.toReversed())

  for (const {name: folder, unmentioned, below} of await findRemade(overlaps, layers, context)) {
    for (const name of unmentioned.map((each) => join(folder, each)))
      written.push({name, kind: 'nothing', mode: 0, size: 0, real: realKindOf(name, below)})
  }
  return written
}

/** A command may have taken away the right to look into a folder of its own. */
function unlockAndList(folder: string): Dirent[] {
  const mode = entryAt(folder)?.mode ?? 0
  if ((mode & 0o700) !== 0o700) chmodSync(folder, mode | 0o700)
  return readdirSync(folder, {withFileTypes: true}).sort(byName)
}

function findUnmentioned(below: string[], entries: Dirent[]): string[] {
  const mentioned = new Set(entries.map(({name}) => name))
  return [...new Set(below.flatMap((folder) => readdirSync(folder)))].filter((name) => !mentioned.has(name)).sort()
}

function kindOf(stats: Stats | undefined): WrittenEntry['kind'] {
  if (stats?.isFile()) return 'file'
  if (stats?.isDirectory()) return 'folder'
  if (stats?.isSymbolicLink()) return 'link'
  return stats?.isCharacterDevice() && stats.rdev === 0 ? 'nothing' : 'other'
}

/** An overlay merges folders down to the first layer that has something else under that name. */
function leadingFolders(paths: string[]): string[] {
  const end = paths.findIndex((path) => !entryAt(path)?.isDirectory())
  return end === -1 ? paths : paths.slice(0, end)
}

/** A file that was only touched, or written again as it was, does not differ. */
export function differsFromProject(
  {name, kind, mode, size, real}: WrittenEntry,
  {project, upper}: OverlayLayers,
): boolean {
  const path = join(upper, name)
  const formerPath = join(project, name)
  const former = real === 'nothing' ? undefined : entryAt(formerPath)
  if (!former) return kind !== 'nothing'
  if (kindOf(former) !== kind) return true
  if (kind === 'link') return readlinkSync(path) !== readlinkSync(formerPath)
  if (permissionsOf(former) !== mode) return true
  return kind === 'file' && (former.size !== size || !hasSameBytes(path, formerPath))
}

/** True also if it has been put back as it was. A file that was only opened for writing keeps its time. */
export function hasBeenWritten(entry: WrittenEntry, layers: OverlayLayers): boolean {
  const timeIn = (top: string): number | undefined => entryAt(join(top, entry.name))?.mtimeMs
  return (entry.kind === 'file' && timeIn(layers.upper) !== timeIn(layers.project)) || differsFromProject(entry, layers)
}

function hasSameBytes(one: string, other: string): boolean {
  for (let position = 0; ; position += COMPARED_BYTES) {
    const {bytes} = readPart(one, position, COMPARED_BYTES)
    if (!bytes.equals(readPart(other, position, COMPARED_BYTES).bytes)) return false
    if (bytes.length < COMPARED_BYTES) return true
  }
}

/**
 * The folders that were removed and made anew, so that nothing under them shows any longer. The mark of that is an
 * extended attribute, which Node cannot read. So the layers are mounted again, and one former entry of each is looked for.
 */
async function findRemade(
  overlaps: Overlap[],
  {project, upper, lower}: OverlayLayers,
  context: {env: Environment; signal: AbortSignal},
): Promise<Overlap[]> {
  const isThere = ({below}: Overlap, name: string): boolean => below.some((folder) => entryAt(join(folder, name)))
  const witnessed = overlaps.flatMap((overlap) => {
    const witness = overlap.unmentioned.find((name) => isThere(overlap, name))
    return witness === undefined ? [] : {overlap, witness}
  })
  const mount = [...layerArguments([...lower, upper]), '--ro-overlay', project]
  const script = 'for path; do if [ -e "$path" ] || [ -h "$path" ]; then printf 1; else printf 0; fi; done'
  let seen = ''
  for (let start = 0; start < witnessed.length; start += NAMES_PER_RUN) {
    const batch = witnessed.slice(start, start + NAMES_PER_RUN)
    const paths = batch.map(({overlap, witness}) => join(project, overlap.name, witness))
    seen += await runBesideOverlay(mount, [script, 'sh', ...paths], context)
  }
  // A witness that the user has removed just now proves nothing.
  return witnessed
    .filter(({overlap, witness}, index) => seen[index] === '0' && isThere(overlap, witness))
    .map(({overlap}) => overlap)
}
