// What would stop a change is found here, before anybody is asked about it and before anything is written.
import {accessSync, constants, existsSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {INSTALLATION_FOLDER} from '../../base/installation.ts'
import {ancestry, entryAt, isWithin, realEntry, realPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import type {Subject} from '../access/rules.ts'
import type {EditContext} from '../text/document.ts'
import {changeBuffers} from './buffer-steps.ts'
import type {ChangeSet} from './change-set.ts'
import {isIncidental, pathsOf, routeOf, type Step} from './steps.ts'
import {treeAt} from './tree.ts'

const LEAVE_IT = 'No tool may do that. If it is needed, ask the user to.'

/** Returns all that the changes affect, which for a folder is all in it. */
export async function preflight(
  changes: ChangeSet,
  {boundary, bridge, unsaved}: Pick<EditContext, 'boundary' | 'bridge' | 'unsaved'>,
): Promise<Subject[]> {
  const affected: Subject[] = []
  for (const step of changes.steps) {
    for (const path of pathsOf(step)) refuseIfOutOfReach(path, boundary)
    const paths = 'fingerprint' in step ? checkRelocation(step, treeAt(routeOf(step)[0]), boundary) : [step.path]
    await unsaved.refuseIfAny(paths)
    if (!isIncidental(step)) for (const value of paths) affected.push({kind: 'path', value})
    refuseIfReadOnly(step, boundary)
  }
  for (const {name, path, file} of changes.buffers) {
    if (path !== null) refuseIfOutOfReach(path, boundary)
    affected.push(path === null ? {kind: 'buffer', value: name} : {kind: 'path', value: path, alias: file ?? path})
  }
  await changeBuffers(bridge, changes, {onlyCheck: true})
  return affected
}

function refuseIfOutOfReach(path: string, boundary: Boundary): void {
  // A path from the journal was real when it was stored, but may run through a link by now.
  if (boundary.admit(path, {keepsLink: true}).real !== path) {
    throw new ToolError('conflict', `${named(path, boundary)} now leads through a link`, 'Make the change by hand.')
  }
  refuseIfProtected(path, boundary)
}

const named = (path: string, boundary: Boundary): string => inline(boundary.show(path))

/** A place goes by two names when it is a link. */
const spellings = (paths: string[]): string[] => paths.flatMap((path) => [realEntry(path), realPath(path)])

export const ownFolders = ({configFile, state}: Folders): string[] =>
  spellings([dirname(configFile), state, INSTALLATION_FOLDER])

const isGitFolder = (folder: string): boolean =>
  /\/\.git$/i.test(folder) || ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)))

export function refuseIfProtected(path: string, boundary: Boundary): void {
  if (ownFolders(boundary.folders).some((folder) => isWithin(folder, path))) {
    throw new ToolError(
      'denied',
      `${named(path, boundary)} is part of gtools' own config, state or installation`,
      LEAVE_IT,
    )
  }
  if ([...ancestry(path)].some(isGitFolder))
    throw new ToolError('denied', `${named(path, boundary)} is git's own data`, LEAVE_IT)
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
    `${named(path, boundary)} ${vital === path ? 'is' : 'holds'} ${what} ${inline(vital)}`,
    LEAVE_IT,
  )
}

/** Each entry is checked under the name that it has, and under the one that it would get. */
function checkRelocation(step: Step, tree: ReturnType<typeof treeAt>, boundary: Boundary): string[] {
  const tops = pathsOf(step)
  for (const top of tops) refuseIfVital(top, boundary)
  return [...tree].flatMap(({suffix, stats}) =>
    tops.map((top) => {
      const path = top + suffix
      if (boundary.secrets.has(path))
        throw new ToolError('denied', `${named(top, boundary)} would take a secret along`, LEAVE_IT)
      if (/\/\.git$/i.test(path) || (stats.isDirectory() && isGitFolder(path))) {
        throw new ToolError('denied', `${named(top, boundary)} holds a git repository`, LEAVE_IT)
      }
      return path
    }),
  )
}

function refuseIfReadOnly(step: Step, boundary: Boundary): void {
  const isRewrite = step.action === 'write' && step.before !== null && step.after !== null
  const folderOf = (path: string): string => [...ancestry(dirname(path))].find((folder) => entryAt(folder)) ?? '/'
  const readOnly = (isRewrite ? [step.path] : pathsOf(step).map(folderOf)).find((path) => !isWritable(path))
  if (readOnly === undefined) return
  throw new ToolError(
    'denied',
    `${named(readOnly, boundary)} is read-only`,
    'Ask the user whether to make it writable.',
  )
}

/** The system lets root write anything, but a mode without write bits still says "do not". */
function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK)
    return ((entryAt(path)?.mode ?? 0) & 0o222) !== 0
  } catch {
    return false
  }
}
