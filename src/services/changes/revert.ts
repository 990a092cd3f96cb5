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
import {modeAt} from './disk.ts'
import {isLocked, unlocked} from './modes.ts'
import type {NetPart} from './net-diff.ts'
import {showInline} from './path-names.ts'
import {Rewind, type RewindContext} from './rewind.ts'
import {losesBytes} from './rewound-text.ts'
import {inverse, isRelocation, type MoveStep, routeOf, type Step} from './steps.ts'
import {changeOf, type Summary} from './summaries.ts'
import {placeInTrash} from './trash.ts'
import {type FileTree, fingerprintOf, readTree} from './tree.ts'
import {planUndo} from './undo.ts'

/** The part is one of `net`, which `rewind` has led to. `hunk` counts from 1. Without it, the whole part is reverted. */
export async function planRevert(
  {step, name, hasContent}: NetPart,
  hunk: number | undefined,
  net: ChangeSet,
  rewind: Rewind,
  context: RewindContext,
): Promise<ChangeSet> {
  if (hunk !== undefined && !hasContent) throw noSuchHunk(name, 0)
  if ('steps' in step) return revertSummary(step, rewind, context)
  const changes = new ChangeSet()
  if (!('before' in step)) {
    refuseIfFolderIsTrashed(step, net, context)
    await addInverse(changes, step, context)
  } else {
    const [former, present] = net.contentsOf(step)
    const reverted = hunk === undefined ? former : context.compute(() => revertHunk(name, former, present, hunk))
    if ('action' in step) {
      if (!present) refuseIfTaken(step.path, context)
      changes.write(step.path, present, reverted, present && reverted ? undefined : step.mode)
    } else {
      // To kill the buffer would leave the file that the conversation has made.
      if (!reverted && step.path !== null) await context.unsaved.refuseIfAny([step.path])
      changes.writeBuffer(step, present, reverted)
    }
  }
  removeEmptiedFolders(changes, rewind)
  return changes
}

/** It is the undo of all steps that the summary stands for. */
async function revertSummary(
  {path}: Summary,
  {changes, summaryOf}: Rewind,
  context: RewindContext,
): Promise<ChangeSet> {
  const isInSummary = (step: Step): boolean => step.summarisedIn === path && summaryOf(step.path) === path
  const parts = changes.map(({entry, folder}) => ({
    folder,
    entry: {...entry, steps: entry.steps.filter(isInSummary), buffers: []},
  }))
  return (await planUndo(await Rewind.of(parts, context), 'nothing was reverted', context)).changes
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
    const reverted = differences.reduceRight(
      (edited, {oldStart, oldEnd, newStart, newEnd}) =>
        edited.slice(0, newStart) + former.text.slice(oldStart, oldEnd) + edited.slice(newEnd),
      present.text,
    )
    const text = present.hasBom ? reverted.replace(/^\ufeff/, '') : reverted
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
  const message = `${showInline(step.path, boundary)} belongs in ${showInline(folder.path, boundary)}, which is in the trash`
  throw new ToolError('conflict', message, 'Revert the trashing of that folder first.')
}

const conflict = (path: string, problem: string, hint: string, {boundary}: RewindContext): ToolError =>
  new ToolError('conflict', `${showInline(path, boundary)} ${problem}, so nothing was reverted`, hint)

function refuseIfTaken(path: string, context: RewindContext): void {
  if (entryAt(path)) throw conflict(path, 'exists again', 'Revert or move what is there first.', context)
}

/** A read-only folder can get another parent only while it is unlocked. */
function addMove(changes: ChangeSet, move: MoveStep, tree: FileTree): void {
  const {path, destination} = move
  const locked = modeAt(path) ?? 0
  const isFolder = tree.entries[0]?.kind === 'folder'
  if (!isFolder || !isLocked('folder', locked) || !entryAt(dirname(destination))) {
    changes.relocate(move, tree)
    return
  }
  const open = unlocked('folder', locked)
  changes.append({action: 'chmod', path, oldMode: locked, newMode: open}).append(move, tree)
  changes.append({action: 'chmod', path: destination, oldMode: open, newMode: locked})
}

async function addInverse(changes: ChangeSet, made: Step, context: RewindContext): Promise<void> {
  const {folders, signal} = context
  const step = {...inverse(made), isDependent: undefined}
  if (step.action === 'link' || step.action === 'mkdir') refuseIfTaken(step.path, context)
  if (isRelocation(step)) {
    const move = step.action === 'trash' ? {...step, ...placeInTrash(step.path, folders)} : step
    const [from, to] = routeOf(move)
    refuseIfTaken(to, context)
    const tree = await readTree(from, signal)
    const relocation = {...move, fingerprint: await fingerprintOf(tree, signal)}
    if (relocation.action === 'move') addMove(changes, relocation, tree)
    else changes.relocate(relocation, tree)
  } else if (step.action === 'rmdir' && readdirSync(step.path).length > 0) {
    throw conflict(step.path, 'is not empty', 'Revert what is in it first.', context)
  } else changes.add(step)
}

/** The diff does not show the folders that were made only to hold a file. They go with the last thing in them. */
function removeEmptiedFolders(changes: ChangeSet, {actions}: Rewind): void {
  const step = changes.steps.findLast(({action}) => action !== 'chmod')
  if (!step || !['removed', 'moved', 'trashed'].includes(changeOf(step))) return
  const made = new Set(
    actions.flatMap((each) => (each.step.action === 'rmdir' && each.step.isParent ? each.entry.source : [])),
  )
  const kept = new Set(step.action === 'move' ? ancestry(step.destination) : [])
  for (const path of ancestry(dirname(step.path))) {
    if (!made.has(path) || kept.has(path) || readdirSync(path).length > 1) return
    changes.add({action: 'rmdir', path, isParent: true, mode: modeAt(path)})
  }
}
