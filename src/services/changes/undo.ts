// The one change that takes back several, or one. A `Rewind` has found where everything would be and what it would
// hold. Here that becomes as few steps as will do, in an order that can be carried out.

import {readFileSync} from 'node:fs'
import {dirname} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {isWithin} from '../../base/paths.ts'
import {listSome} from '../../base/wording.ts'
import {ChangeSet} from './change-set.ts'
import {type Conflict, describeConflict, type Rewind, type RewindAction, type RewindContext} from './rewind.ts'
import type {RewoundText} from './rewound-text.ts'
import {pathsOverlap, type RelocationStep, routeOf, type TrashStep} from './steps.ts'
import {isFreeInTrash, placeInTrash, type TrashPlace} from './trash.ts'
import {fingerprintOf, readTree} from './tree.ts'
import type {Entry} from './tree-model.ts'
import {addFinalModes, addModesForTrash, addUnlockings, workingModeOf} from './undo-modes.ts'

const MAX_CONFLICTS_LISTED = 50

export interface Undo {
  changes: ChangeSet
  /** The files and buffers in which later changes are kept, as they are shown. */
  merged: string[]
}

/** It is a `conflict` if a later change overlaps. `outcome` ends that error's message. */
export async function planUndo(rewind: Rewind, outcome: string, context: RewindContext): Promise<Undo> {
  refuseIfInConflict(rewind.conflicts, outcome)
  const changes = new ChangeSet(rewind.summaryOf)
  const removed = new Set(rewind.actions.flatMap(({entry, step}) => (step.action === 'remove' ? entry : [])))

  // Files are written where they are, before anything moves. Only those in the trash have to come back first.
  addUnlockings(changes, rewind, ({source, isTrashed}) => (isTrashed ? undefined : source))
  const inPlace = [...rewind.texts].filter(([{source, isTrashed}]) => source !== undefined && !isTrashed)
  for (const [entry, text] of inPlace) await addWrite(changes, entry.source, entry, text, context)
  const needsNoMove = ({origin, isTrashed}: Entry): boolean => !isTrashed || origin === undefined
  const actions = rewind.actions
    .filter(({entry}) => !(removed.has(entry) && needsNoMove(entry)))
    .map((action) => withFolderMode(action, rewind))
  const restored = new Set<Entry>()
  const ordered = placeAllInTrash(shorten(actions), actions, context)
  const lastActions = new Map(ordered.map((action) => [action.entry, action]))
  for (const action of ordered) {
    const {entry, step} = action
    if (step.action === 'trash' && lastActions.get(entry) === action)
      addModesForTrash(changes, rewind, entry, step.path)
    await addAction(changes, action, rewind, context)
    if (step.action !== 'untrash' || !entry.isTrashed || restored.has(entry)) continue
    restored.add(entry)
    addUnlockings(changes, rewind, ({source = ''}) =>
      isWithin(step.trashed, source) ? step.path + source.slice(step.trashed.length) : undefined,
    )
  }
  for (const [entry, text] of rewind.texts) {
    const path = entry.isTrashed ? rewind.model.pathOf(entry) : undefined
    if (path !== undefined) await addWrite(changes, path, entry, text, context)
  }
  addFinalModes(changes, rewind)
  for (const text of rewind.buffers.values()) await addWrite(changes, undefined, undefined, text, context)

  const texts = [...rewind.texts.values(), ...rewind.buffers.values()]
  const merged = texts.filter(({isMerged, bytes}) => isMerged && bytes).map(({path}) => path.shown)
  return {changes, merged: [...new Set([...merged, ...rewind.carried])]}
}

function refuseIfInConflict(conflicts: Conflict[], outcome: string): void {
  const refusal = conflicts.find(({error}) => error)?.error
  if (refusal) throw refusal
  if (conflicts.length === 0) return
  const listed = conflicts.slice(0, MAX_CONFLICTS_LISTED)
  throw new ToolError(
    'conflict',
    `${listSome([...new Set(conflicts.map(describeConflict))])}, so ${outcome}`,
    'Undo the later changes first (list_changes shows them), or edit it back.',
    {conflicts: listed.map(({name, lines}) => ({path: name, lines: lines.slice(0, MAX_CONFLICTS_LISTED)}))},
  )
}

/** The file is at its source now, and at `path` when its turn comes. */
async function addWrite(
  changes: ChangeSet,
  path: string | undefined,
  entry: Entry | undefined,
  text: RewoundText,
  {signal}: RewindContext,
): Promise<void> {
  await checkDeadline(signal)
  if (!text.isChanged) return
  const source = entry?.source
  const {present, former} = await text.contents(path !== undefined && changes.summaryOf(path) !== undefined)
  if (text.buffer && (former || source === undefined)) changes.writeBuffer(text.buffer, present, former)
  else if (path !== undefined) {
    const mode = present && former ? undefined : (entry?.sourceMode ?? entry?.mode)
    // The preflight refuses to remove a file with unsaved changes.
    const onDisk = text.buffer && source !== undefined ? {bytes: readFileSync(source), text: ''} : present
    changes.appendWrite(path, onDisk, former, mode)
  }
}

function withFolderMode(action: RewindAction, rewind: Rewind): RewindAction {
  const {entry, step} = action
  if (step.action !== 'mkdir' && step.action !== 'rmdir') return action
  return {entry, step: {...step, mode: workingModeOf(entry, rewind)}}
}

async function addAction(
  changes: ChangeSet,
  action: RewindAction,
  rewind: Rewind,
  context: RewindContext,
): Promise<void> {
  await checkDeadline(context.signal)
  if (!('tree' in action)) {
    const {entry, step} = action
    const text = rewind.texts.get(entry)
    if (step.action === 'mkdir' || step.action === 'rmdir' || 'target' in step) changes.append(step)
    else if (text) await addWrite(changes, step.path, entry, text, context)
    return
  }
  let {step, tree} = action
  // Steps that the model had made before this one may have been left out.
  if (!action.isAsOnDisk && !changes.dependsOnEarlier(step)) {
    tree = await readTree(routeOf(step)[0], context.signal)
    step = {...step, fingerprint: await fingerprintOf(tree, context.signal)}
  }
  changes.append(step, tree)
}

/** The journal says where each entry lay in the trash at the time. Here it gets the place that it has, or can have. */
function placeAllInTrash(actions: RewindAction[], unshortened: RewindAction[], context: RewindContext): RewindAction[] {
  const places = new Map<Entry, TrashPlace>()
  for (const {entry, step} of unshortened.toReversed())
    if (step.action === 'untrash') places.set(entry, {trashed: step.trashed, info: step.info})
  const taken = new Set<string>()
  return actions.map((action) => {
    if (!('tree' in action) || action.step.action === 'move') return action
    const {entry, step} = action
    if (step.action === 'trash') places.set(entry, freePlaceInTrash(step, taken, context))
    return {...action, step: {...step, ...places.get(entry)}}
  })
}

/** Its former place if that can be had, since the change that first trashed it will look for it there. */
function freePlaceInTrash({path, trashed, info}: TrashStep, taken: Set<string>, {folders}: RewindContext): TrashPlace {
  const fresh = placeInTrash(path, folders, taken)
  const isFree = isFreeInTrash({trashed, info}, taken)
  const place = isFree && dirname(trashed) === dirname(fresh.trashed) ? {trashed, info} : fresh
  taken.add(place.trashed)
  return place
}

const placesOf = (action: RewindAction): string[] => ('tree' in action ? routeOf(action.step) : [action.step.path])

const touches = (action: RewindAction, paths: string[]): boolean => pathsOverlap(placesOf(action), paths)

/** Two moves of one entry become one, and opposites cancel out, wherever nothing in between has to do with them. */
function shorten(actions: RewindAction[]): RewindAction[] {
  const short: RewindAction[] = []
  const seen = new Set<Entry | string>()
  for (const action of actions) {
    // Most of a build's thousands of actions have no partner, and need no search for one.
    const key = 'tree' in action ? action.entry : action.step.path
    const index = seen.has(key) ? short.findLastIndex((earlier) => touches(earlier, placesOf(action).slice(0, 1))) : -1
    seen.add(key)
    const earlier = short[index]
    const isAlone = earlier && !short.slice(index + 1).some((between) => touches(between, placesOf(earlier)))
    const joined = isAlone ? joinActions(earlier, action) : undefined
    if (joined) short.splice(index, 1)
    short.push(...(joined ?? [action]))
  }
  return short
}

/** What does the work of both, which may be nothing. Undefined if they do not belong together. */
function joinActions(first: RewindAction, second: RewindAction): RewindAction[] | undefined {
  if ('tree' in first && 'tree' in second) {
    if (first.entry !== second.entry) return undefined
    const step = joinRelocations(first.step, second.step)
    return step ? [{...first, step}] : []
  }
  return areOpposites(first.step, second.step) ? [] : undefined
}

function areOpposites(one: RewindAction['step'], other: RewindAction['step']): boolean {
  if (one.path !== other.path || one.action === other.action) return false
  if ('target' in one && 'target' in other) return one.target === other.target
  if (!('mode' in one && 'mode' in other)) return false
  return one.mode === undefined || other.mode === undefined || one.mode === other.mode
}

function joinRelocations(first: RelocationStep, second: RelocationStep): RelocationStep | undefined {
  const {path, fingerprint} = first
  if (second.action === 'trash') return first.action === 'untrash' ? undefined : {...second, path, fingerprint}
  const destination = routeOf(second)[1]
  if (first.action === 'untrash') return {...first, path: destination}
  return path === destination ? undefined : {action: 'move', path, destination, fingerprint}
}
