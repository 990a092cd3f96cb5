// All that a series of changes has come to, as one diff. It leads from what would be there without them to what is
// there now. So what anybody else has changed is on both sides, and shows only as context.
import {readdirSync} from 'node:fs'
import {join} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {addToGroup} from '../../base/groups.ts'
import {isWithin} from '../../base/paths.ts'
import {ChangeSet} from './change-set.ts'
import {modeAt} from './disk.ts'
import {isLocked} from './modes.ts'
import {type PreviewPart, partsOfPreview, stepsOf} from './preview.ts'
import {describeConflict, type Rewind, type RewindAction, type RewindContext} from './rewind.ts'
import type {RewoundText} from './rewound-text.ts'
import {digestOf, inverse, isRelocation, type Step} from './steps.ts'
import {readTree} from './tree.ts'
import type {Entry} from './tree-model.ts'

export interface NetDiff {
  /** Its steps are for show and for revert.ts. They are in no order that could be carried out. */
  changes: ChangeSet
  parts: NetPart[]
  /** Sentences on what it cannot show. */
  notes: string[]
}

export interface NetPart extends PreviewPart {
  /** It stays the same for as long as the part does. */
  key: string
}

export async function makeNetDiff(rewind: Rewind, context: RewindContext): Promise<NetDiff> {
  const {boundary, signal} = context
  const changes = new ChangeSet(rewind.summaryOf)
  const ownSteps = stepsByEntry(rewind)
  const remade = findRemade(ownSteps)
  const paired = new Set([...remade].flat())
  for (const [entry, text] of rewind.texts) {
    await checkDeadline(signal)
    const path = entry.source ?? rewind.model.pathOf(entry)
    if (entry.isTrashed || path === undefined) continue
    const original = remade.get(entry)
    if (original) await addRemadeText(changes, path, rewind.texts.get(original) as RewoundText, text)
    else if (!paired.has(entry)) await addText(changes, path, text, entry.mode)
  }
  for (const text of rewind.buffers.values()) await addText(changes, '', text)
  for (const entry of new Set([...rewind.modes.keys(), ...remade.keys()]))
    addMode(changes, entry, remade.get(entry) ?? entry, rewind)
  for (const [entry, own] of ownSteps) {
    await checkDeadline(signal)
    if (paired.has(entry)) continue
    const step = findNetStep(entry, own, rewind)
    if (!step) continue
    const {source} = entry
    changes.append(step, isRelocation(step) && source !== undefined ? await readTree(source, signal) : undefined)
  }

  const parts = context
    .compute(() => [...partsOfPreview(changes, boundary)])
    .map((part) => ({...part, key: keyOf(part)}))
  parts.sort(byPlace)
  const notes = rewind.conflicts.map((conflict) =>
    conflict.error
      ? `Not shown: ${describeConflict(conflict)}.`
      : `${describeConflict(conflict)}, which may hide a change, and is in the way of an undo.`,
  )
  return {changes, parts, notes: [...new Set(notes)]}
}

const placeOf = ({step, name}: NetPart): string => ('destination' in step ? step.destination : (step.path ?? name))

/** The move of a file comes right before its diff. */
function byPlace(a: NetPart, b: NetPart): number {
  if (placeOf(a) === placeOf(b)) return Number(a.hasContent) - Number(b.hasContent)
  return placeOf(a) < placeOf(b) ? -1 : 1
}

/** The text of a binary file or of a summary does not tell what they hold, so their digests count too. */
function keyOf(part: PreviewPart): string {
  const {step, text, hasContent} = part
  const digests = hasContent ? [] : stepsOf(part).map((each) => ('before' in each ? `${each.before}${each.after}` : ''))
  return digestOf(Buffer.from(`${step.path}\n${text}${digests.join('')}`)).slice(0, 12)
}

/** For each entry on the disk that has been made where its like had been removed, the one that was there before. */
function findRemade(ownSteps: Map<Entry, RewindAction['step'][]>): Map<Entry, Entry> {
  const remade = new Map<Entry, Entry>()
  // A folder is removed after all that is in it, so in this order it comes first.
  for (const [entry, own] of [...ownSteps].reverse()) {
    const {origin, kind, target, isTrashed} = entry
    if (!origin || isTrashed || !['remove', 'rmdir', 'unlink'].includes(own.at(-1)?.action ?? '')) continue
    const original = (remade.get(origin.parent) ?? origin.parent).children.get(origin.name)
    if (original?.kind === kind && original.target === target && original.source === undefined)
      remade.set(entry, original)
  }
  return remade
}

/** A new entry's mode is shown with its creation. A read-only folder gets a step too, as a revert in it must unlock it. */
function addMode(changes: ChangeSet, entry: Entry, original: Entry, {model}: Rewind): void {
  const {kind, source: path, sourceMode: newMode, isTrashed} = entry
  const oldMode = original.mode
  if (path === undefined || oldMode === undefined || newMode === undefined || oldMode === newMode || isTrashed) return
  if (model.pathOf(original) || (kind === 'folder' && isLocked(kind, newMode)))
    changes.append({action: 'chmod', path, oldMode, newMode})
}

async function addRemadeText(
  changes: ChangeSet,
  path: string,
  original: RewoundText,
  text: RewoundText,
): Promise<void> {
  const isSummarised = changes.summaryOf(path) !== undefined
  const {former} = await original.contents(isSummarised)
  const {present} = await text.contents(isSummarised)
  if (former && present?.bytes.equals(former.bytes)) return
  if (text.buffer) changes.writeBuffer(text.buffer, former, present)
  else changes.appendWrite(path, former, present)
}

function stepsByEntry({actions}: Rewind): Map<Entry, RewindAction['step'][]> {
  const steps = new Map<Entry, RewindAction['step'][]>()
  for (const {entry, step} of actions) addToGroup(steps, entry, step)
  return steps
}

async function addText(changes: ChangeSet, path: string, text: RewoundText, formerMode?: number): Promise<void> {
  if (!text.isChanged) return
  const {present, former} = await text.contents(changes.summaryOf(path) !== undefined)
  if (text.buffer) changes.writeBuffer(text.buffer, former, present)
  else changes.appendWrite(path, former, present, former ? formerMode : modeAt(path))
}

/** The one step that has brought an entry to where it is, if any. A file's creation is shown with its text instead. */
function findNetStep(entry: Entry, own: RewindAction['step'][], {model, actions}: Rewind): Step | undefined {
  const {source, origin, place, isTrashed, target, mode} = entry
  const [latest] = own
  const earliest = own.at(-1)
  // A folder that has moved too is named as it is now, so that each step can be reverted by itself.
  const folder = place && (place.parent.isTrashed ? undefined : place.parent.source)
  const path = place && folder !== undefined ? join(folder, place.name) : model.pathOf(entry)

  if (source === undefined) {
    if (!path) return undefined
    if (target !== undefined) return {action: 'unlink', path, target}
    return latest?.action === 'mkdir' && !latest.isParent ? {action: 'rmdir', path, mode} : undefined
  }
  if (isTrashed) {
    if (latest?.action !== 'untrash' || origin) return undefined
    if (path) return inverse({...latest, path})
    // A folder that was made and then trashed is no change, unless something older was moved into it.
    const holdsOlder = actions.some(({entry: each}) => isWithin(source, each.source ?? '') && model.pathOf(each))
    return holdsOlder ? inverse(latest) : undefined
  }
  if (earliest?.action === 'rmdir')
    return earliest.isParent && readdirSync(source).length > 0
      ? undefined
      : {action: 'mkdir', path: source, mode: entry.sourceMode}
  if (earliest?.action === 'unlink') return {...earliest, action: 'link', path: source}
  if (earliest?.action === 'trash') return inverse({...earliest, path: source})
  const hasMoved = place?.parent !== origin?.parent || place?.name !== origin?.name
  return hasMoved && path && path !== source ? {action: 'move', path, destination: source, fingerprint: ''} : undefined
}
