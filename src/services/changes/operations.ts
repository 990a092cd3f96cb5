// How each step is carried out. take-back.ts has the way back.
import {
  type BigIntStats,
  chmodSync,
  closeSync,
  fstatSync,
  lstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs'
import {dirname, join} from 'node:path'
import {systemCode, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {entryAt, linkTarget, realEntry} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {ChangeSet} from './change-set.ts'
import {copyTreeUntil, createDraft, createFolder, discard, modeAt, overwriteInPlace, rename} from './disk.ts'
import {Drafts} from './drafts.ts'
import {keepContent, markAsBegun, type StoredChange, writeEntry} from './journal.ts'
import {permissionsOf} from './modes.ts'
import {crossesFileSystems, refuseIfUncopyable, refuseIfUnmovable} from './movable.ts'
import {
  digestOf,
  isRelocation,
  numberOf,
  pathsOf,
  type RelocationStep,
  routeOf,
  type Step,
  type WriteStep,
} from './steps.ts'
import {announceInTrash} from './trash.ts'
import {type FileTree, fingerprintOf, hasChanged, readTree} from './tree.ts'

/** What is left of a step once it is prepared. */
export interface PreparedStep {
  /** The last look, right before `finish`. It throws if another program has got in the way. */
  check?(): void
  finish(): void | Promise<void>
}

interface Means {
  env: Environment
  signal: AbortSignal
}

/** A name beside a path, for work in progress. A rollback can tell it from the change's id and the step's number. */
export type Scratch = (path: string) => string

export function scratchOf({entry}: StoredChange, step: Step): Scratch {
  const number = numberOf(entry.steps, step)
  const origin = isRelocation(step) ? routeOf(step)[0] : undefined
  return (path) => join(dirname(path), `.gtools-${entry.id}-${number}${path === origin ? '-old' : ''}.tmp`)
}

export function digestAt(path: string): string | null {
  const entry = entryAt(path)
  if (!entry) return null
  return entry.isFile() ? digestOf(readFileSync(path)) : 'not a file'
}

const changedMeanwhile = (path: string): ToolError =>
  new ToolError(
    'conflict',
    `${inline(path)} was changed by another program meanwhile`,
    'Read it again, then repeat the call.',
  )

/** Reading a large file takes long enough for another program to write, so the last look is at its size and times. */
export function refuseIfChanged(path: string, digest: string | null): BigIntStats | undefined {
  const look = (): BigIntStats | undefined => lstatSync(path, {bigint: true, throwIfNoEntry: false})
  const first = look()
  if (digestAt(path) !== digest) throw changedMeanwhile(path)
  const last = look()
  if (isWrittenBetween(first, last) || first?.ctimeNs !== last?.ctimeNs) throw changedMeanwhile(path)
  return last
}

const isWrittenBetween = (one: BigIntStats | undefined, other: BigIntStats | undefined): boolean =>
  one?.ino !== other?.ino || one?.size !== other?.size || one?.mtimeNs !== other?.mtimeNs

const draftsByChange = new WeakMap<StoredChange, Drafts>()

function draftsOf(change: StoredChange, env: Environment): Drafts {
  const drafts = draftsByChange.get(change) ?? new Drafts(change.folder, env)
  draftsByChange.set(change, drafts)
  return drafts
}

/** The writes that are prepared ahead make one batch of drafts, and each dependent one its own. */
function isLastOfBatch({entry: {steps}}: StoredChange, step: Step): boolean {
  if (step.isDependent) return true
  for (let number = numberOf(steps, step) + 1; number < steps.length; number++)
    if (steps[number]?.action === 'write' && !steps[number]?.isDependent) return false
  return true
}

/** Does what takes space or time and is not yet seen, so that a full disk or the deadline stops a change early. */
export async function prepare(
  change: StoredChange,
  step: Step,
  changes: ChangeSet,
  means: Means,
): Promise<PreparedStep> {
  switch (step.action) {
    case 'write': {
      const bytes = step.after === null ? undefined : changes.content(step.after).bytes
      const drafts = draftsOf(change, means.env)
      const write = prepareWrite(change, step, bytes, drafts)
      if (isLastOfBatch(change, step)) await drafts.finish(means.signal)
      return watchWrite(change, step, write)
    }
    case 'mkdir':
      createFolder(step.path, step.mode)
      return {finish() {}}
    case 'rmdir':
      return {finish: () => rmdirSync(step.path)}
    case 'chmod':
      // Under another of its names, the file may have got the new mode already.
      return guarded(
        step,
        () => [step.oldMode, step.newMode].includes(modeAt(step.path) ?? -1),
        () => chmodSync(step.path, step.newMode),
      )
    case 'link':
      return guarded(
        step,
        () => !entryAt(step.path),
        () => symlinkSync(step.target, step.path),
      )
    case 'unlink':
      return guarded(
        step,
        () => linkTarget(step.path) === step.target,
        () => unlinkSync(step.path),
      )
    default:
      return prepareRelocation(step, changes.treeOf(step), scratchOf(change, step), means)
  }
}

const guarded = ({path}: Step, isAsPlanned: () => boolean, finish: () => void): PreparedStep => ({
  check() {
    if (realEntry(path) !== path || !isAsPlanned()) throw changedMeanwhile(path)
  },
  finish,
})

/** For a dependent step, whose paths could not be looked at before the steps ahead of it were done. */
export async function prepareInTurn(
  change: StoredChange,
  step: Step,
  changes: ChangeSet,
  means: Means,
): Promise<PreparedStep> {
  for (const path of pathsOf(step)) if (realEntry(path) !== path) throw changedMeanwhile(path)
  if (step.action === 'mkdir' && entryAt(step.path)) throw changedMeanwhile(step.path)
  markAsBegun(change, step)
  if (step.action === 'mkdir') return {finish: () => createFolder(step.path, step.mode)}
  if (!isRelocation(step)) return prepare(change, step, changes, means)
  const [from, to] = routeOf(step)
  const tree = await readTree(from, means.signal)
  await refuseIfUnmovable(tree, to, means.signal)
  step.fingerprint = await fingerprintOf(tree, means.signal)
  writeEntry(change)
  return prepareRelocation(step, tree, scratchOf(change, step), means)
}

/**
 * A rename can wait long for a busy disk, so the file that it replaces is held open and looked at once more. If that
 * was written to after all, it becomes the step's former content, and the rollback puts it back.
 */
function watchWrite(change: StoredChange, step: WriteStep, write: () => void): PreparedStep {
  let checked: BigIntStats | undefined
  return {
    check() {
      checked = refuseIfChanged(step.path, step.before)
    },
    finish() {
      if (!checked) return write()
      const former = openSync(step.path, 'r')
      try {
        write()
        const stats = fstatSync(former, {bigint: true})
        // A file that still has a name was overwritten in place, or lives on under another.
        if (stats.nlink > 0 || !isWrittenBetween(checked, stats)) return
        const bytes = readFileSync(former)
        keepContent(change.folder, digestOf(bytes), bytes)
        step.before = digestOf(bytes)
        writeEntry(change)
        throw changedMeanwhile(step.path)
      } finally {
        closeSync(former)
      }
    },
  }
}

/**
 * Returns the action that puts the bytes in place, once the drafts are finished. Without bytes, it removes the file.
 * The caller syncs the folder afterwards.
 */
export function prepareWrite(
  change: StoredChange,
  step: WriteStep,
  bytes: Buffer | undefined,
  drafts: Drafts,
): () => void {
  const {path, mode, summarisedIn} = step
  if (!bytes) return () => unlinkSync(path)
  const draft = scratchOf(change, step)(path)
  const existing = entryAt(path)
  // A power cut could only tear a new output of a build, which is not worth a sync for each of thousands.
  if (!existing && summarisedIn !== undefined && step.before === null) createDraft(draft, bytes, mode)
  else if (!existing) drafts.add(draft, bytes, mode)
  // Package managers link such files into a store that all projects share, where nothing may change.
  else if (existing.nlink > 1 && summarisedIn !== undefined) drafts.add(draft, bytes, permissionsOf(existing))
  else if (existing.nlink > 1 || !drafts.addTwin(draft, bytes, path, existing)) {
    // With the new content at hand too, a rollback can tell a torn file from one that the user has edited since.
    keepContent(change.folder, digestOf(bytes), bytes)
    return () => overwriteInPlace(path, bytes)
  }
  return () => renameSync(draft, path)
}

async function prepareRelocation(
  step: RelocationStep,
  tree: FileTree,
  scratch: Scratch,
  means: Means,
): Promise<PreparedStep> {
  const {env, signal} = means
  const [from, to] = routeOf(step)
  const check = (): void => {
    if (entryAt(to)) throw changedMeanwhile(to)
  }
  const copy = async (): Promise<void> => {
    await copyTreeUntil(signal, from, scratch(to), env)
    if (await hasChanged(tree, signal)) throw changedMeanwhile(from)
  }

  if (step.action === 'trash') announceInTrash(step)
  const isCopied = crossesFileSystems(from, to)
  if (isCopied) await copy()
  return {
    check,
    async finish() {
      if (isCopied) replaceWithCopy(from, to, scratch)
      else if (!tryRename(from, to)) {
        // Bind mounts and overlays pass for one file system until a rename is tried.
        await refuseIfUncopyable(tree, signal)
        await copy()
        check()
        replaceWithCopy(from, to, scratch)
      }
      if (step.action === 'untrash' && step.info) discard(step.info)
    },
  }
}

/** False if the two paths are on different file systems. */
export function tryRename(from: string, to: string): boolean {
  try {
    rename(from, to)
    return true
  } catch (error) {
    if (systemCode(error) === 'EXDEV') return false
    throw error
  }
}

/** The copy is complete, and in its place, before anything of the original is removed. */
export function replaceWithCopy(from: string, to: string, scratch: Scratch): void {
  rename(from, scratch(from))
  rename(scratch(to), to)
  discard(scratch(from))
}
