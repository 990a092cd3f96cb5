// How each step is carried out, and how it is taken back from whatever state an interruption has left.
import {mkdirSync, readdirSync, readFileSync, rmdirSync, unlinkSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {systemCode, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {entryAt} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {copyTree, createFile, createTwin, discard, overwriteInPlace, rename} from './disk.ts'
import {keepContent, keptContent, type StoredChange} from './journal.ts'
import {digestOf, routeOf, type Step, type WriteStep} from './steps.ts'
import {announceInTrash} from './trash.ts'

/** A name beside a path, for work in progress. A rollback can tell it from the change's id and the step's number. */
type Scratch = (path: string) => string

const scratchOf = ({entry}: StoredChange, step: Step): Scratch => {
  const number = entry.steps.indexOf(step)
  const origin = 'fingerprint' in step ? routeOf(step)[0] : undefined
  return (path) => join(dirname(path), `.gtools-${entry.id}-${number}${path === origin ? '-old' : ''}.tmp`)
}

export const digestAt = (path: string): string | null => {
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

/** Does what takes space or time and is not yet seen, and returns the rest. So a full disk stops a change early. */
export function prepare(
  change: StoredChange,
  step: Step,
  contentOf: (digest: string) => Buffer,
  env: Environment,
): () => void {
  const scratch = scratchOf(change, step)
  switch (step.action) {
    case 'write': {
      const finish = prepareWrite(change, step, step.after === null ? undefined : contentOf(step.after), env)
      return () => {
        if (digestAt(step.path) !== step.before) throw changedMeanwhile(step.path)
        finish()
      }
    }
    case 'mkdir':
      mkdirSync(step.path)
      return () => {}
    case 'rmdir':
      return () => rmdirSync(step.path)
    case 'move':
      return () => relocate(...routeOf(step), scratch, env)
    case 'trash':
      announceInTrash(step)
      return () => relocate(...routeOf(step), scratch, env)
    case 'untrash':
      return () => {
        relocate(...routeOf(step), scratch, env)
        if (step.info) discard(step.info)
      }
  }
}

function prepareWrite(change: StoredChange, step: WriteStep, bytes: Buffer | undefined, env: Environment): () => void {
  const {path, mode} = step
  if (!bytes) return () => unlinkSync(path)
  const draft = scratchOf(change, step)(path)
  const existing = entryAt(path)
  if (!existing) createFile(draft, bytes, mode)
  else if (existing.nlink > 1 || !createTwin(draft, bytes, path, env)) {
    // With the new content at hand too, a rollback can tell a torn file from one that the user has edited since.
    keepContent(change.folder, digestOf(bytes), bytes)
    return () => overwriteInPlace(path, bytes)
  }
  return () => rename(draft, path)
}

/** Across file systems the copy is complete before the original is touched. */
function relocate(from: string, to: string, scratch: Scratch, env: Environment): void {
  if (entryAt(to)) throw changedMeanwhile(to)
  try {
    rename(from, to)
  } catch (error) {
    if (systemCode(error) !== 'EXDEV') throw error
    copyTree(from, scratch(to), env)
    rename(from, scratch(from))
    rename(scratch(to), to)
    discard(scratch(from))
  }
}

/** False if the step's file has been changed by somebody else since, and so was left alone. */
export function takeBack(change: StoredChange, step: Step, env: Environment): boolean {
  if (step.action === 'write') return takeBackWrite(change, step, env)
  if (!('fingerprint' in step)) {
    const entry = entryAt(step.path)
    if (step.action === 'rmdir' && !entry) mkdirSync(step.path)
    if (step.action === 'mkdir' && entry?.isDirectory() && readdirSync(step.path).length === 0) rmdirSync(step.path)
    return true
  }
  const scratch = scratchOf(change, step)
  const [from, to] = routeOf(step)
  if (entryAt(scratch(from)) && !entryAt(to)) {
    if (entryAt(from)) return false
    rename(scratch(from), from)
  }
  for (const path of [from, to]) discard(scratch(path))
  if (step.action === 'untrash') announceInTrash(step)
  if (!entryAt(from) && entryAt(to)) relocate(to, from, scratch, env)
  if (step.action === 'trash' && step.info && !entryAt(to)) discard(step.info)
  return entryAt(from) !== undefined
}

function takeBackWrite(change: StoredChange, step: WriteStep, env: Environment): boolean {
  discard(scratchOf(change, step)(step.path))
  const current = digestAt(step.path)
  if (current === step.before) return true
  const before = step.before === null ? undefined : keptContent(change, step.before)
  const after = step.after === null ? undefined : keptContent(change, step.after)
  const wasInPlace =
    before && after && entryAt(step.path)?.isFile() && isMixture(readFileSync(step.path), before, after)
  if (current !== step.after && !wasInPlace) return false
  if (step.before !== null && !before) return false
  if (wasInPlace) overwriteInPlace(step.path, before)
  else prepareWrite(change, step, before, env)()
  return true
}

/** What an interrupted overwrite leaves: each byte is from one of the two, and the length lies between theirs. */
function isMixture(bytes: Buffer, one: Buffer, other: Buffer): boolean {
  if (bytes.length < Math.min(one.length, other.length)) return false
  return bytes.every((byte, index) => byte === one[index] || byte === other[index])
}
