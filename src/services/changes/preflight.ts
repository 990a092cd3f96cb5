// What would stop a change is found here, before anybody is asked about it and before anything is written.
import {accessSync, constants, existsSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {systemCode, ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {INSTALLATION_FOLDER} from '../../base/installation.ts'
import {type AdmittedPath, ancestry, entryAt, isWithin, linkTarget, realEntry, realPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import {isPublicBytes, isPublicText} from '../access/public-content.ts'
import type {Subject} from '../access/rules.ts'
import {secretError} from '../access/secrets.ts'
import {FOLD_MARK, isNotebook} from '../text/formats.ts'
import {changeBuffers} from './buffer-steps.ts'
import type {ChangeSet} from './change-set.ts'
import type {ChangeContext} from './context.ts'
import {aliasesThrough} from './links.ts'
import {isLocked} from './modes.ts'
import {refuseIfUnmovable} from './movable.ts'
import {showInline} from './path-names.ts'
import {PathSet} from './path-set.ts'
import {
  isIncidental,
  isRelocation,
  isRewrite,
  isSecretIn,
  type ModeStep,
  pathsOf,
  routeOf,
  type Step,
  type WriteStep,
} from './steps.ts'

export const LEAVE_IT = 'No tool may do that. If it is needed, ask the user to.'

/** Returns all that the changes affect, which for a folder is all in it, under its old name and its new one. */
export async function preflight(
  changes: ChangeSet,
  {boundary, bridge, signal, unsaved}: Pick<ChangeContext, 'boundary' | 'bridge' | 'signal' | 'unsaved'>,
): Promise<Subject[]> {
  const affected: Subject[] = []
  const vacated = new PathSet()
  for (const step of changes.steps) {
    const tops = pathsOf(step)
    for (const top of tops) {
      refuseIfOutOfReach(top, boundary, step, vacated.covers(top) ? top : realEntry(top))
      if (isRelocation(step) || 'target' in step) refuseIfVital(top, boundary)
    }
    if (step.action === 'unlink' || isRelocation(step)) vacated.add('target' in step ? step.path : routeOf(step)[0])
    if (step.action === 'link')
      for (const alias of aliasesThrough(step, changes)) affected.push({kind: 'path', value: step.path, alias})
    for (const {suffix} of isRelocation(step) ? changes.treeOf(step).entries : [{suffix: ''}]) {
      await checkDeadline(signal)
      const paths = tops.map((top) => top + suffix)
      if (step.action !== 'chmod') await unsaved.refuseIfAny(paths)
      const isDiscarded = step.action === 'trash' && suffix !== ''
      if (!isIncidental(step)) for (const value of paths) affected.push({kind: 'path', value, isDiscarded})
    }
    if (step.action === 'write') {
      refuseIfItBecomesSecret(step, changes, boundary)
      refuseIfFolded(step, changes, boundary)
    }
    // The disk does not yet have what a dependent step will find. If that is refused in its turn, all is rolled back.
    if (step.isDependent) continue
    if (step.action === 'chmod') refuseIfModeIsFixed(step, boundary)
    else refuseIfReadOnly(step, boundary)
    if (isRelocation(step)) await refuseIfUnmovable(changes.treeOf(step), routeOf(step)[1], signal)
  }
  for (const {name, path, file, after} of changes.buffers) {
    if (path === null) {
      affected.push({kind: 'buffer', value: name})
      continue
    }
    refuseIfItBecomesSecret({path, after}, changes, boundary)
    refuseIfOutOfReach(path, boundary)
    affected.push({kind: 'path', value: path, alias: file ?? path})
  }
  await changeBuffers(bridge, changes, {onlyCheck: true})
  return affected
}

/**
 * A path from the journal was real when it was stored, but may run through a link by now. `real` is for a caller who
 * knows that such a link will be gone.
 */
export function refuseIfOutOfReach(path: string, boundary: Boundary, step?: Step, real = realEntry(path)): void {
  if (!boundary.contains(real)) throw boundary.outside(path)
  if (step ? isSecretIn(step, real, boundary.secrets) : boundary.secrets.has(real))
    throw secretError(boundary.show(path))
  if (real !== path)
    throw new ToolError(
      'conflict',
      `${showInline(path, boundary)} now leads through a link`,
      'Make the change by hand.',
    )
  refuseIfProtected(path, boundary)
}

/** No tool could read the file afterwards, or undo the change. */
function refuseIfItBecomesSecret(
  {path, after}: Pick<WriteStep, 'path' | 'after'>,
  changes: ChangeSet,
  boundary: Boundary,
): void {
  if (after === null || !boundary.secrets.needsPublicContent(path)) return
  const {bytes, text} = changes.content(after)
  if (isPublicText(text) || isPublicBytes(bytes)) return
  throw new ToolError(
    'denied',
    `${showInline(path, boundary)} would be a secret with that text`,
    'Under such a name, write only whole certificates or public keys. For anything else, ask the user.',
  )
}

/** A notebook that is written back as read_file showed it would lose its images. */
function refuseIfFolded({path, before, after}: WriteStep, changes: ChangeSet, boundary: Boundary): void {
  const isFolded = (version: WriteStep['after']): boolean =>
    version !== null && changes.content(version).text.includes(FOLD_MARK)
  if (!isNotebook(path) || !isFolded(after) || isFolded(before)) return
  throw new ToolError(
    'invalid_input',
    `${showInline(path, boundary)} would hold the note that read_file shows in the place of an image, and not the image`,
    'Call edit_file on the lines around that note, and leave its own line alone.',
  )
}

/** To the system `link/` is the folder behind the link, but few who write it mean that the folder should go. */
export function refuseIfSlashedLink({real, spelt, claimsFolder}: AdmittedPath, boundary: Boundary): void {
  if (!claimsFolder || linkTarget(spelt) === undefined) return
  const link = showInline(spelt, boundary)
  throw new ToolError(
    'invalid_input',
    `${link} is a link, so with a final slash it is not clear what is meant`,
    `Pass ${link} without the slash for the link, or ${showInline(real, boundary)} for what it leads to.`,
  )
}

/** A place goes by two names when it is a link. */
const spellings = (paths: string[]): string[] => paths.flatMap((path) => [realEntry(path), realPath(path)])

export const ownFolders = ({usualConfigFile, configFile, state, userData}: Folders): string[] =>
  spellings([dirname(usualConfigFile), configFile, state, join(userData, 'gtools'), INSTALLATION_FOLDER])

export const isGitFolder = (folder: string): boolean =>
  /\/\.git$/i.test(folder) || ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)))

/** A change may have thousands of paths in a few folders. Each call has a boundary of its own, and so looks anew. */
const knownPlaces = new WeakMap<Boundary, {own: string[]; notOfGit: Set<string>}>()

export function refuseIfProtected(path: string, boundary: Boundary): void {
  const known = knownPlaces.get(boundary) ?? {own: ownFolders(boundary.folders), notOfGit: new Set()}
  knownPlaces.set(boundary, known)
  if (known.own.some((folder) => isWithin(folder, path))) {
    throw new ToolError(
      'denied',
      `${showInline(path, boundary)} is part of gtools' own config, state or installation`,
      LEAVE_IT,
    )
  }
  for (const place of ancestry(path)) {
    if (known.notOfGit.has(place)) continue
    if (isGitFolder(place)) throw new ToolError('denied', `${showInline(path, boundary)} is git's own data`, LEAVE_IT)
    known.notOfGit.add(place)
  }
}

/** Neither these places nor a folder that holds one may be moved, trashed, or put in place by a move. */
export function refuseIfVital(path: string, boundary: Boundary): void {
  const {home, userConfig} = boundary.folders
  const folders = [home, join(home, '.config'), userConfig, join(home, '.emacs.d'), join(userConfig, 'emacs')]
  const vital = [...spellings(folders), ...boundary.roots, ...ownFolders(boundary.folders)].find((place) =>
    isWithin(path, place),
  )
  if (vital === undefined) return
  const what = boundary.roots.includes(vital) ? 'the root' : 'the vital folder'
  throw new ToolError(
    'denied',
    `${showInline(path, boundary)} ${vital === path ? 'is' : 'holds'} ${what} ${inline(vital)}`,
    LEAVE_IT,
  )
}

function refuseIfModeIsFixed({path, newMode}: ModeStep, boundary: Boundary): void {
  if (isLocked('folder', newMode)) refuseIfVital(path, boundary)
  if ([0, entryAt(path)?.uid].includes(process.getuid?.())) return
  const message = `${showInline(path, boundary)} belongs to another user, so its mode cannot be changed`
  throw new ToolError('denied', message, 'Tell the user.')
}

function refuseIfReadOnly(step: Step, boundary: Boundary): void {
  const folderOf = (path: string): string => [...ancestry(dirname(path))].find((folder) => entryAt(folder)) ?? '/'
  for (const path of isRewrite(step) ? [step.path] : pathsOf(step).map(folderOf)) refuseIfUnwritable(path, boundary)
}

export function refuseIfUnwritable(path: string, boundary: Boundary): void {
  const obstacle = obstacleToWriting(path)
  if (obstacle === 'EROFS') {
    const message = `${showInline(path, boundary)} is on a read-only file system`
    throw new ToolError('denied', message, 'Choose another place, or tell the user.')
  }
  if (obstacle !== undefined)
    throw new ToolError(
      'denied',
      `${showInline(path, boundary)} is read-only`,
      'Ask the user whether to make it writable.',
    )
}

/** The system lets root write anything, but a mode without write bits still says "do not". */
function obstacleToWriting(path: string): string | undefined {
  try {
    accessSync(path, constants.W_OK)
    return ((entryAt(path)?.mode ?? 0) & 0o222) === 0 ? 'EACCES' : undefined
  } catch (error) {
    return systemCode(error) ?? 'EACCES'
  }
}
