// The ignored outputs of a conversation's commands in one project. They are a layer between the project and the next
// command's upper folder, so that a second build is incremental. The layer has files, links and plain folders, and no
// mark of a removal, so it can hide a real file only by having one of the same name. The caller holds the shell's lock.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import {dirname, join, relative} from 'node:path'
import {checkDeadline} from '../../../base/deadline.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {entryAt} from '../../../base/paths.ts'
import {shortHash} from '../../../base/wording.ts'
import {permissionsOf} from '../../../services/changes/modes.ts'
import {forceRemove} from './force-remove.ts'
import {foldersAbove} from './ignored.ts'
import type {OverlayLayers, WrittenEntry} from './upper.ts'

export const KEPT_OUTPUTS = {days: 3, count: 10, bytesOfOneCommand: 10_000_000_000}

/** For each output that lies over a real file, what that file was like at the time. */
type Covered = Map<string, string>

export const layerOf = (outputs: string): string => join(outputs, 'files')

/** For the caches that programs keep outside the project. */
export const cacheOf = (outputs: string): string => join(outputs, 'cache')

const coveredFileOf = (outputs: string): string => join(outputs, 'covered.json')

/** Returns the folder of the outputs, which is made if need be. */
export function openOutputs(shellFolder: string, conversation: string, project: string): string {
  const parent = join(shellFolder, 'outputs')
  const outputs = join(parent, shortHash(`${conversation}\0${project}`))
  const isNew = !existsSync(outputs)
  for (const folder of [layerOf(outputs), cacheOf(outputs)]) makePrivateFolder(folder)
  utimesSync(outputs, new Date(), new Date())
  if (isNew) pruneOutputs(parent)
  return outputs
}

/** What was used within the day stays in any case, since a job may be running on it. */
function pruneOutputs(parent: string): void {
  const all = readdirSync(parent)
    .map((name) => join(parent, name))
    .map((path) => ({path, idleDays: (Date.now() - statSync(path).mtimeMs) / 86_400_000}))
    .sort((a, b) => a.idleDays - b.idleDays)
  all.forEach(({path, idleDays}, index) => {
    if (idleDays > (index < KEPT_OUTPUTS.count ? KEPT_OUTPUTS.days : 1)) forceRemove(path)
  })
}

export const hasOutputs = (outputs: string): boolean =>
  existsSync(layerOf(outputs)) && readdirSync(layerOf(outputs)).length > 0

function identityOf(path: string): string {
  const stats = entryAt(path) && lstatSync(path, {bigint: true, throwIfNoEntry: false})
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : ''
}

function readCovered(outputs: string): Covered {
  try {
    return new Map(JSON.parse(readFileSync(coveredFileOf(outputs), 'utf8')))
  } catch {
    // Without the record, each output that lies over a real file is dropped.
    return new Map()
  }
}

/**
 * Drops each output that no longer fits the project: a real entry of its name has come, changed or gone since, or
 * something is to be mounted there.
 */
export async function dropOutdated(
  outputs: string,
  {project, mountPoints}: {project: string; mountPoints: string[]},
  signal: AbortSignal,
): Promise<void> {
  const layer = layerOf(outputs)
  const covered = readCovered(outputs)
  for (const name of covered.keys()) {
    await checkDeadline(signal)
    if (!entryAt(join(project, name))) dropOutput(layer, name)
  }
  const mounted = new Set(mountPoints.map((path) => relative(project, path)))
  const visit = async (folder: string): Promise<void> => {
    for (const entry of readdirSync(join(layer, folder), {withFileTypes: true})) {
      await checkDeadline(signal)
      const name = join(folder, entry.name)
      const real = entryAt(join(project, name))
      if (!real) continue
      const isShared = entry.isDirectory() && real.isDirectory()
      if (mounted.has(name) || (!isShared && covered.get(name) !== identityOf(join(project, name))))
        forceRemove(join(layer, name))
      else if (isShared) await visit(name)
    }
  }
  await visit('')
}

/** No link may be followed on the way to a name, as a command has made it. */
function dropOutput(layer: string, name: string): void {
  if (foldersAbove(name).every((folder) => entryAt(join(layer, folder))?.isDirectory())) forceRemove(join(layer, name))
}

/** An output may lie over a real file that has stayed the same while the command ran, but not over a folder. */
export function canKeep({name, kind, real}: WrittenEntry, project: string, startedAt: number): boolean {
  if (kind === 'other' || kind === 'nothing') return false
  if (real === 'nothing') return true
  return kind !== 'folder' && real === 'other' && (entryAt(join(project, name))?.ctimeMs ?? 0) <= startedAt
}

/** Moves `kept` from the upper folder into the layer, and takes out of that what the command has removed. */
export async function keepOutputs(
  outputs: string,
  {kept, removed}: {kept: WrittenEntry[]; removed: WrittenEntry[]},
  {project, upper}: OverlayLayers,
  signal: AbortSignal,
): Promise<void> {
  const layer = layerOf(outputs)
  const covered = readCovered(outputs)
  for (const {name} of removed) dropOutput(layer, name)

  const made = new Set<string>(['.'])
  const makeFolder = (name: string): void => {
    if (made.has(name)) return
    makeFolder(dirname(name))
    const path = join(layer, name)
    if (!entryAt(path)?.isDirectory()) {
      forceRemove(path)
      mkdirSync(path)
    }
    // mkdir would take the umask from a mode, and leave out its set-id bits.
    const written = entryAt(join(upper, name))
    if (written) chmodSync(path, permissionsOf(written))
    made.add(name)
  }
  for (const {name, kind, real} of kept) {
    await checkDeadline(signal)
    makeFolder(kind === 'folder' ? name : dirname(name))
    if (kind === 'folder') continue
    forceRemove(join(layer, name))
    renameSync(join(upper, name), join(layer, name))
    if (real === 'nothing') covered.delete(name)
    else covered.set(name, identityOf(join(project, name)))
  }
  writeFileSync(coveredFileOf(outputs), JSON.stringify([...covered]), {mode: 0o600})
}
