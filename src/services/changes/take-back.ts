// How each step is taken back, from whatever state a failure or a kill has left.
import {chmodSync, readdirSync, readFileSync, rmdirSync, symlinkSync, unlinkSync} from 'node:fs'
import {dirname} from 'node:path'
import type {Environment} from '../../base/folders.ts'
import {entryAt, linkTarget} from '../../base/paths.ts'
import {copyTree, createFolder, discard, modeAt, overwriteInPlace, rename, syncFolder} from './disk.ts'
import {Drafts} from './drafts.ts'
import {keptContent, lostContent, type StoredChange} from './journal.ts'
import {digestAt, prepareWrite, refuseIfChanged, replaceWithCopy, scratchOf, tryRename} from './operations.ts'
import {
  endsOf,
  type FolderStep,
  isRelocation,
  type LinkStep,
  type ModeStep,
  type RelocationStep,
  routeOf,
  type Step,
  type WriteStep,
} from './steps.ts'
import {announceInTrash} from './trash.ts'

/** It leaves alone what another program has changed. Only `isAsBefore` tells whether it has worked. */
export function takeBack(change: StoredChange, step: Step, env: Environment): void {
  if (step.action === 'write') takeBackWrite(change, step, env)
  else if (isRelocation(step)) takeBackRelocation(change, step, env)
  else if (step.action === 'chmod') takeBackMode(step)
  else if ('target' in step) takeBackLink(step)
  else takeBackFolder(step)
}

/** For a step that has at most been prepared. */
export function discardDrafts(change: StoredChange, step: Step): void {
  for (const path of scratchPathsOf(change, step)) discard(path)
  if (step.action === 'trash' && step.info && !entryAt(step.trashed)) discard(step.info)
}

export const scratchPathsOf = (change: StoredChange, step: Step): string[] => endsOf(step).map(scratchOf(change, step))

export function isAsBefore(step: Step): boolean {
  if (step.action === 'write') return digestAt(step.path) === step.before
  if (step.action === 'chmod') return modeAt(step.path) === step.oldMode
  if ('target' in step) return (step.action === 'unlink') === (linkTarget(step.path) === step.target)
  if (!isRelocation(step)) return (step.action === 'rmdir') === (entryAt(step.path) !== undefined)
  const [from, to] = routeOf(step)
  return entryAt(from) !== undefined && entryAt(to) === undefined
}

function takeBackMode({path, oldMode, newMode}: ModeStep): void {
  if (modeAt(path) === newMode) chmodSync(path, oldMode)
}

function takeBackLink({action, path, target}: LinkStep): void {
  if (action === 'unlink' && !entryAt(path)) symlinkSync(target, path)
  if (action === 'link' && linkTarget(path) === target) unlinkSync(path)
}

function takeBackFolder({action, path, mode}: FolderStep): void {
  const entry = entryAt(path)
  if (action === 'rmdir' && !entry) createFolder(path, mode)
  if (action === 'mkdir' && entry?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path)
}

function takeBackRelocation(change: StoredChange, step: RelocationStep, env: Environment): void {
  const scratch = scratchOf(change, step)
  const [from, to] = routeOf(step)
  // Between the two renames of `replaceWithCopy`, all that there is has scratch names.
  if (entryAt(scratch(from)) && (entryAt(scratch(to)) || !entryAt(to))) {
    if (entryAt(from)) return
    rename(scratch(from), from)
  }
  discardDrafts(change, step)
  if (step.action === 'untrash') announceInTrash(step)
  if (entryAt(from) || !entryAt(to)) return
  if (!tryRename(to, from)) {
    copyTree(to, scratch(from), env)
    replaceWithCopy(to, from, scratch)
  }
  discardDrafts(change, step)
}

function takeBackWrite(change: StoredChange, step: WriteStep, env: Environment): void {
  const {path} = step
  discardDrafts(change, step)
  const current = digestAt(path)
  if (current === step.before) return
  const before = step.before === null ? undefined : keptContent(change, step.before)
  if (step.before !== null && !before) throw lostContent(change, step.before)
  const after = step.after === null ? undefined : keptContent(change, step.after)
  const wasInPlace = before && after && entryAt(path)?.isFile() && isMixture(readFileSync(path), before, after)
  if (current !== step.after && !wasInPlace) return
  try {
    const drafts = new Drafts(change.folder, env)
    const finish = wasInPlace ? () => overwriteInPlace(path, before) : prepareWrite(change, step, before, drafts)
    drafts.finishAtOnce()
    refuseIfChanged(path, current)
    finish()
    syncFolder(dirname(path))
  } finally {
    discardDrafts(change, step)
  }
}

/** What an interrupted overwrite leaves: each byte is from one of the two, and the length lies between theirs. */
function isMixture(bytes: Buffer, one: Buffer, other: Buffer): boolean {
  if (bytes.length < Math.min(one.length, other.length)) return false
  return bytes.every((byte, index) => byte === one[index] || byte === other[index])
}
