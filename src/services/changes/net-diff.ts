// All that a series of changes has come to, as one diff. It leads from what would be there without them to what is
// there now. So what anybody else has changed is on both sides, and shows only as context.
import {readdirSync} from 'node:fs'
import {join} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {isWithin} from '../../base/paths.ts'
import {ChangeSet} from './change-set.ts'
import {type PreviewPart, partsOfPreview} from './preview.ts'
import {describeConflict, type Rewind, type RewindContext} from './rewind.ts'
import type {RewoundText} from './rewound-text.ts'
import {digestOf, inverse, type Step} from './steps.ts'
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
  const changes = new ChangeSet()
  for (const [entry, text] of rewind.texts) {
    await checkDeadline(signal)
    const path = entry.source ?? rewind.model.pathOf(entry)
    if (!entry.isTrashed && path !== undefined) await addText(changes, path, text)
  }
  for (const text of rewind.buffers.values()) await addText(changes, '', text)
  for (const entry of new Set(rewind.actions.map((action) => action.entry))) {
    const step = findNetStep(entry, rewind)
    const isRelocation = step && 'fingerprint' in step && entry.source !== undefined
    if (step) changes.append(step, isRelocation ? await readTree(entry.source ?? '', signal) : undefined)
  }

  const parts = context
    .compute(() => [...partsOfPreview(changes, boundary)])
    .map((part) => ({...part, key: digestOf(Buffer.from(`${part.step.path}\n${part.text}`)).slice(0, 12)}))
  // The move of a file comes right before its diff.
  const placeOf = ({step, name}: NetPart): string => ('destination' in step ? step.destination : (step.path ?? name))
  parts.sort((a, b) => (placeOf(a) === placeOf(b) ? +a.hasContent - +b.hasContent : placeOf(a) < placeOf(b) ? -1 : 1))
  const notes = rewind.conflicts.map((conflict) =>
    conflict.error
      ? `Not shown: ${describeConflict(conflict)}.`
      : `${describeConflict(conflict)}, which may hide a change, and is in the way of an undo.`,
  )
  return {changes, parts, notes: [...new Set(notes)]}
}

async function addText(changes: ChangeSet, path: string, text: RewoundText): Promise<void> {
  if (!text.isChanged) return
  const {present, former} = await text.contents()
  if (text.buffer) changes.writeBuffer(text.buffer, former, present)
  else changes.appendWrite(path, former, present, text.mode)
}

/** The one step that has brought an entry to where it is, if any. That of a file's creation is in its text. */
function findNetStep(entry: Entry, {model, actions}: Rewind): Step | undefined {
  const {source, origin, place, isTrashed} = entry
  const own = actions.filter((action) => action.entry === entry).map(({step}) => step)
  const [latest] = own
  const earliest = own.at(-1)
  // A folder that has moved too is named as it is now, so that each step can be reverted by itself.
  const folder = place && (place.parent.isTrashed ? undefined : place.parent.source)
  const path = place && folder !== undefined ? join(folder, place.name) : model.pathOf(entry)

  if (source === undefined) {
    return latest?.action === 'mkdir' && !latest.isParent && path ? {action: 'rmdir', path} : undefined
  }
  if (isTrashed) {
    if (latest?.action !== 'untrash' || origin) return undefined
    if (path) return inverse({...latest, path})
    // A folder that was made and then trashed is no change, unless something older was moved into it.
    const holdsOlder = actions.some(({entry: each}) => isWithin(source, each.source ?? '') && model.pathOf(each))
    return holdsOlder ? inverse(latest) : undefined
  }
  if (earliest?.action === 'rmdir')
    return earliest.isParent && readdirSync(source).length > 0 ? undefined : {action: 'mkdir', path: source}
  if (earliest?.action === 'trash') return inverse({...earliest, path: source})
  const hasMoved = place?.parent !== origin?.parent || place?.name !== origin?.name
  return hasMoved && path && path !== source ? {action: 'move', path, destination: source, fingerprint: ''} : undefined
}
