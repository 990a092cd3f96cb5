// The freedesktop.org trash, and the user's Trash on macOS.
import {accessSync, constants, existsSync, statSync} from 'node:fs'
import {basename, dirname, extname, join, relative} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {makePrivateFolder} from '../../base/make-folder.ts'
import {ancestry, entryAt, isWithin, realPath} from '../../base/paths.ts'
import {localTime} from '../../base/time.ts'
import {head, inline} from '../../base/wording.ts'
import {createFile} from './disk.ts'
import {STICKY} from './modes.ts'
import {deviceOf} from './movable.ts'
import type {TrashStep} from './steps.ts'

/** At three bytes each, so many characters leave room in a file name for a number and `.trashinfo`. */
const MAX_NAME_LENGTH = 76

export type TrashPlace = Pick<TrashStep, 'trashed' | 'info'>

export const isFreeInTrash = ({trashed, info}: TrashPlace, taken?: Set<string>): boolean =>
  !taken?.has(trashed) && !entryAt(trashed) && !(info && entryAt(info))

/** A name in the right trash that is still free, and not `taken` by another step. */
export function placeInTrash(path: string, folders: Folders, taken?: Set<string>): TrashPlace {
  const isMac = process.platform === 'darwin'
  const trash = isMac ? join(folders.home, '.Trash') : trashFor(path, folders)
  if (isWithin(trash, path) || isWithin(path, trash)) {
    throw new ToolError('denied', 'That is the trash, or holds it, or lies in it', 'Only the user empties the trash.')
  }
  refuseIfObstructed(trash)
  const name =
    Buffer.byteLength(basename(path)) > 3 * MAX_NAME_LENGTH ? head(basename(path), MAX_NAME_LENGTH) : basename(path)
  const extension = extname(name)
  for (let number = 1; ; number++) {
    const free = number === 1 ? name : `${basename(name, extension)}.${number}${extension}`
    const place = isMac
      ? {trashed: join(trash, free), info: null}
      : {trashed: join(trash, 'files', free), info: join(trash, 'info', `${free}.trashinfo`)}
    if (isFreeInTrash(place, taken)) return place
  }
}

/** The system's own error would say that something is not found, which reads as if it were the user's file. */
function refuseIfObstructed(trash: string): void {
  const folders = [join(trash, 'files'), join(trash, 'info'), ...ancestry(trash)]
  const obstacle = folders.find((folder) => existsSync(folder) && !statSync(folder).isDirectory())
  if (obstacle === undefined) return
  const message = `The trash cannot be used: ${inline(obstacle)} is a file, not a folder`
  throw new ToolError('failed', message, 'Tell the user, who can move that file away.')
}

/** Creating the info file is what reserves the name, so it comes before the move. */
export function announceInTrash({path, trashed, info}: TrashStep): void {
  makePrivateFolder(dirname(trashed))
  if (info === null || entryAt(info)) return
  makePrivateFolder(dirname(info))
  // In the trash of a volume the path is relative, since the volume may be mounted elsewhere next time.
  const volume = /^(.*)\/\.Trash[-/]\d+\/info$/.exec(dirname(info))?.[1]
  const origin = (volume === undefined ? path : relative(volume || '/', path))
    .split('/')
    .map(encodeURIComponent)
    .join('/')
  createFile(info, `[Trash Info]\nPath=${origin}\nDeletionDate=${localTime(new Date()).slice(0, 19)}\n`, 0o600)
}

/** The trash on the file's own volume, so that nothing is copied. Where there can be none, the one at home. */
function trashFor(path: string, {userData}: Folders): string {
  const home = realPath(join(userData, 'Trash'))
  const device = deviceOf(dirname(path))
  if (device === deviceOf(home)) return home

  const volume =
    [...ancestry(dirname(path))].find((folder) => folder === '/' || deviceOf(dirname(folder)) !== device) ?? '/'
  const uid = process.getuid?.()
  const shared = entryAt(join(volume, '.Trash'))
  const isSticky = shared?.isDirectory() && (shared.mode & STICKY) !== 0
  const trash = join(volume, isSticky ? `.Trash/${uid}` : `.Trash-${uid}`)
  const existing = entryAt(trash)
  if (existing) return existing.isDirectory() && existing.uid === uid ? trash : home
  try {
    accessSync(dirname(trash), constants.W_OK)
    return trash
  } catch {
    return home
  }
}
