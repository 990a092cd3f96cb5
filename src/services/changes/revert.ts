// Takes back one part of a `NetDiff`, or one hunk of it, and nothing else.
import {readdirSync} from 'node:fs'
import {dirname} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {ancestry, entryAt, isWithin} from '../../base/paths.ts'
import {count} from '../../base/wording.ts'
import {type Content, Document} from '../text/document.ts'
import {splicesBetween} from '../text/splices.ts'
import {groupIntoHunks} from '../text/unified-diff.ts'
import {ChangeSet} from './change-set.ts'
import type {NetPart} from './net-diff.ts'
import {named} from './preflight.ts'
import type {Rewind, RewindContext} from './rewind.ts'
import {losesBytes} from './rewound-text.ts'
import {inverse, routeOf, type Step} from './steps.ts'
import {placeInTrash} from './trash.ts'
import {fingerprintOf, readTree} from './tree.ts'

/** The part is one of `net`, which `rewind` has led to. `hunk` counts from 1. Without it, the whole part is reverted. */
export async function planRevert(
  {step, name}: NetPart,
  hunk: number | undefined,
  net: ChangeSet,
  rewind: Rewind,
  context: RewindContext,
): Promise<ChangeSet> {
  const changes = new ChangeSet()
  if (!('before' in step)) {
    if (hunk !== undefined) throw noSuchHunk(name, 0)
    refuseIfFolderIsTrashed(step, net, context)
    await addInverse(changes, step, context)
  } else {
    const [former, present] = [step.before, step.after].map((digest) => (digest ? net.content(digest) : undefined))
    const reverted = hunk === undefined ? former : context.compute(() => revertHunk(name, former, present, hunk))
    if ('action' in step) {
      const mode = reverted ? step.mode : (entryAt(step.path)?.mode ?? 0) & 0o7777
      changes.write(step.path, present, reverted, mode)
    } else {
      // To kill the buffer would leave the file that the conversation has made.
      if (!reverted && step.path !== null) await context.unsaved.refuseIfAny([step.path])
      changes.writeBuffer(step, present, reverted)
    }
  }
  removeEmptiedFolders(changes, rewind)
  return changes
}

const noSuchHunk = (name: string, hunkCount: number): ToolError =>
  new ToolError(
    'invalid_input',
    `The diff of ${name} has ${count(hunkCount, 'hunk')}`,
    'Count the hunks of a part from 1, or leave hunk out for all of it.',
  )

function revertHunk(
  name: string,
  former: Content | undefined,
  present: Content | undefined,
  number: number,
): Content | undefined {
  const hunks = [...groupIntoHunks(former?.text ?? '', present?.text ?? '')]
  const differences = hunks[number - 1]
  if (!differences) throw noSuchHunk(name, hunks.length)
  if (hunks.length === 1) return former

  if (former instanceof Document && present instanceof Document) {
    const text = differences
      .reduceRight(
        (edited, {oldStart, oldEnd, newStart, newEnd}) =>
          edited.slice(0, newStart) + former.text.slice(oldStart, oldEnd) + edited.slice(newEnd),
        present.text,
      )
      .replace(present.hasBom ? /^\ufeff/ : /^/, '')
    if (!losesBytes(present.raw, text, former)) return present.editRaw(splicesBetween(present.raw, text))
  }
  const message = `That hunk of ${name} has bytes that are not text, so it cannot be reverted by itself`
  throw new ToolError('failed', message, 'Revert the whole file.')
}

/** A new folder would be made in its place, and that would keep it from coming back. */
function refuseIfFolderIsTrashed(step: Step, net: ChangeSet, {boundary}: RewindContext): void {
  if (step.action !== 'move' && step.action !== 'trash') return
  const folder = net.steps.find(({action, path}) => action === 'trash' && isWithin(path, dirname(step.path)))
  if (!folder) return
  const message = `${named(step.path, boundary)} belongs in ${named(folder.path, boundary)}, which is in the trash`
  throw new ToolError('conflict', message, 'Revert the trashing of that folder first.')
}

async function addInverse(changes: ChangeSet, made: Step, {boundary, folders, signal}: RewindContext): Promise<void> {
  const step = {...inverse(made), isDependent: undefined}
  const conflict = (path: string, problem: string, hint: string): ToolError =>
    new ToolError('conflict', `${named(path, boundary)} ${problem}, so nothing was reverted`, hint)
  if ('fingerprint' in step) {
    const move = step.action === 'trash' ? {...step, ...placeInTrash(step.path, folders)} : step
    const [from, to] = routeOf(move)
    if (entryAt(to)) throw conflict(to, 'exists again', 'Revert or move what is there first.')
    const tree = await readTree(from, signal)
    changes.relocate({...move, fingerprint: await fingerprintOf(tree, signal)}, tree)
  } else if (step.action === 'rmdir' && readdirSync(step.path).length > 0) {
    throw conflict(step.path, 'is not empty', 'Revert what is in it first.')
  } else changes.add(step)
}

/** The diff does not show the folders that were made only to hold a file. They go with the last thing in them. */
function removeEmptiedFolders(changes: ChangeSet, {actions}: Rewind): void {
  const step = changes.steps.at(-1)
  const leaves = step?.action === 'write' ? step.after === null : step?.action !== 'mkdir' && step?.action !== 'untrash'
  if (!step || !leaves) return
  const made = new Set(
    actions.flatMap((each) => (each.step.action === 'rmdir' && each.step.isParent ? each.entry.source : [])),
  )
  const kept = new Set(step.action === 'move' ? ancestry(step.destination) : [])
  for (const path of ancestry(dirname(step.path))) {
    if (!made.has(path) || kept.has(path) || readdirSync(path).length > 1) return
    changes.add({action: 'rmdir', path, isParent: true})
  }
}
