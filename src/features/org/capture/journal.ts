// Org writes a capture itself, so it joins the journal afterwards. Its former content is the present one with the
// capture's own edits merged out. An undo therefore keeps what the user has typed elsewhere, before or meanwhile.
import {statSync} from 'node:fs'
import {dirname} from 'node:path'
import {ToolError, toToolError} from '../../../base/errors.ts'
import type {NamedPath} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import {ChangeSet} from '../../../services/changes/change-set.ts'
import {openContent} from '../../../services/changes/contents.ts'
import type {ChangeContext} from '../../../services/changes/context.ts'
import {permissionsOf} from '../../../services/changes/modes.ts'
import {refuseIfProtected} from '../../../services/changes/preflight.ts'
import {previewUpTo, toKeptDiff} from '../../../services/changes/preview.ts'
import {mergeBack} from '../../../services/changes/three-way.ts'
import {recordMadeChange, withChangesLocked} from '../../../services/changes/transaction.ts'
import type {CaptureEdits, CaptureVersions} from '../../../services/emacs/capture-shapes.ts'
import {isWithinReach} from '../../../services/emacs/reach.ts'
import {Document} from '../../../services/text/document.ts'
import {refuseIfKey} from '../../../services/text/source.ts'

const MAX_DIFF_LENGTH = 200_000

const OBSTACLES = {
  elsewhere: 'its file is on another host',
  'too-large': 'its file has over 10 million characters',
  differs: 'its file is not stored as Emacs shows it, as when it is encrypted or compressed',
}

export interface MadeCapture {
  edits: CaptureEdits[]
  /** Where the note has ended up. Without that file, the change would not be the capture. */
  noteFile: string | undefined
  summary: string
}

/** Returns the id of the change, or null if there is none. The capture stands even if this fails. */
export async function journalCapture(capture: MadeCapture, context: ChangeContext): Promise<string | null> {
  try {
    const changes = await gatherChanges(capture, context)
    if (changes.isEmpty && capture.noteFile) throw cannotJournal('no edit of its file was seen')
    if (changes.isEmpty) return null
    const diff = toKeptDiff(await previewUpTo(MAX_DIFF_LENGTH, changes, context))
    const about = {tool: 'org_capture', summary: capture.summary, conversation: context.conversation}
    return await withChangesLocked(context, () => recordMadeChange(changes, about, diff, context))
  } catch (error) {
    context.warn(`undo_change cannot take this back: ${toToolError(error).message}.`)
    return null
  }
}

async function gatherChanges({edits, noteFile}: MadeCapture, context: ChangeContext): Promise<ChangeSet> {
  const changes = new ChangeSet()
  for (const each of edits) {
    try {
      await addEdits(changes, each, context)
    } catch (error) {
      if (each.file === noteFile || !(error instanceof ToolError)) throw error
      context.warn(`undo_change cannot take back what Org has changed apart from the note: ${error.message}.`)
    }
  }
  return changes
}

async function addEdits(changes: ChangeSet, edits: CaptureEdits, context: ChangeContext): Promise<void> {
  if (edits.obstacle) throw cannotJournal(OBSTACLES[edits.obstacle])
  const {name, file, isSaved, isNew} = edits
  const {former, present, hasOverlaps} = context.compute(() => takeOutStretches(edits))
  const isMade = isSaved && isNew && former.length === 0
  if (former.equals(present) && !isMade) return

  const path = admitEdited(file, context)
  if (isSaved) {
    const after = await openContent(path, present, context)
    if (isMade) changes.write(path.real, undefined, after, permissionsOf(statSync(path.real)))
    else changes.write(path.real, await openContent(path, former, context, after), after)
  } else {
    const place = {name, file, path: path.real, folder: dirname(file)}
    const inBuffer = (bytes: Buffer): Document => Document.inBuffer(place, path, bytes.toString())
    refuseIfKey(present.toString(), path, context.boundary)
    changes.writeBuffer(place, inBuffer(former), inBuffer(present))
  }
  if (hasOverlaps)
    context.warn(
      `Lines of the note in ${inline(path.shown)} were also edited outside the capture, and an undo keeps those.`,
    )
}

/** The merge is of bytes, each read as one character, so that no encoding has to be guessed. */
function takeOutStretches(versions: CaptureVersions): {former: Buffer; present: Buffer; hasOverlaps: boolean} {
  const {stretches} = versions
  const present = atob(versions.present ?? stretches[0]?.after ?? '')
  let former = present
  let hasOverlaps = false
  for (const stretch of stretches) {
    const before = atob(stretch.before)
    const after = atob(stretch.after)
    const {text, overlaps} = former === after ? {text: before, overlaps: []} : mergeBack(before, after, former)
    former = text
    hasOverlaps ||= overlaps.length > 0
  }
  return {former: Buffer.from(former, 'latin1'), present: Buffer.from(present, 'latin1'), hasOverlaps}
}

function admitEdited(file: string, {boundary}: Pick<ChangeContext, 'boundary'>): NamedPath {
  if (!isWithinReach(file, boundary)) throw cannotJournal('its file is outside the roots, or a secret')
  const path = boundary.admit(file)
  refuseIfProtected(path.real, boundary)
  return path
}

const cannotJournal = (reason: string): ToolError => new ToolError('failed', reason, 'Tell the user.')
