// The user may approve an edited preview in place of a tool's own. `amendProposal` makes a new `Proposal` of that, with
// no step that the tool's did not have, and words it so that the model learns what became of its own.

import {isUtf8} from 'node:buffer'
import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {listSome} from '../../base/wording.ts'
import {type Content, Document} from '../text/document.ts'
import {splicesBetween} from '../text/splices.ts'
import {applyHunks, type Hunk, mistakeAt, readDiff} from './amended-diff.ts'
import {ChangeSet} from './change-set.ts'
import type {ChangeContext} from './context.ts'
import {PathSet} from './path-set.ts'
import {type PreviewPart, stepsOf} from './preview.ts'
import type {Proposal} from './proposal.ts'
import {type BufferStep, isIncidental, isRelocation, pathsOf, type Step, type WriteStep} from './steps.ts'

const AMENDMENTS_NAMED = 20

/** One thing that the user has done to a proposal. */
interface Amendment {
  action: 'dropped' | 'edited'
  /** As the list of parts names it. */
  part: string
  /** Where the hunk's first change is, in the old text. Null for a whole part. */
  line: number | null
}

type AmendContext = Pick<ChangeContext, 'boundary' | 'signal' | 'warn'>

/** It is `invalid_input` if the diff cannot be applied, and `denied` if nothing is left of the proposal. */
export async function amendProposal(
  proposal: Proposal,
  parts: PreviewPart[],
  diff: string,
  context: AmendContext,
): Promise<Proposal> {
  const {changes} = proposal
  const hunksByPart = readDiff(withNuls(diff, parts), parts)
  const amendments: Amendment[] = []
  /** What an amended step now writes, or null if it is dropped. */
  const outcomes = new Map<Step | BufferStep, Content | null>()
  for (const part of parts) {
    await checkDeadline(context.signal)
    const hunks = hunksByPart.get(part)
    const proposed = readDiff(part.text, [part]).get(part) ?? []
    const ofHunks = hunks ? compareHunks(part.name, proposed, hunks) : []
    if (hunks && ofHunks.length === 0) continue
    const content = hunks?.length ? await amendContent(part, hunks, proposed, changes, context) : null
    for (const step of stepsOf(part)) outcomes.set(step, content)
    amendments.push(...(content ? ofHunks : [{action: 'dropped', part: part.name, line: null} as const]))
  }
  if (amendments.length === 0) return proposal

  const kept = parts.filter((part) => stepsOf(part).some((step) => outcomes.get(step) !== null))
  if (kept.length === 0) {
    throw new ToolError(
      'denied',
      `The user refused to ${proposal.verb[0]} ${proposal.object}, by dropping all of it`,
      'Nothing was done. Ask the user what they want instead.',
      {dropped_all: true},
    )
  }
  const amended = rebuild(changes, outcomes, parts)
  context.warn(explain(amendments))
  // The tool's own words and data are about what it proposed. Nor is an amended undo the undoing of a change.
  return {
    verb: ['change', 'changed'],
    object: `${listSome([...new Set(kept.map(({name}) => name))])}, as amended by the user`,
    changes: amended,
    data: {amendments},
  }
}

/** The preview that goes to standard error has ␀ for NUL. */
function withNuls(diff: string, parts: PreviewPart[]): string {
  const has = (character: string): boolean => parts.some(({text}) => text.includes(character))
  return has('\0') && !has('␀') ? diff.replaceAll('␀', '\0') : diff
}

function compareHunks(part: string, proposed: Hunk[], amended: Hunk[]): Amendment[] {
  const textOf = ({offset, lines}: Hunk): string => [offset, ...lines.map(({text}) => text)].join('\n')
  const firstChange = ({lines}: Hunk): number => lines.findIndex(({text}) => /^[-+]/.test(text))
  const lineOf = (hunk: Hunk): number => hunk.offset + Math.max(0, firstChange(hunk)) + 1
  const proposedTexts = new Set(proposed.map(textOf))
  const changing = amended.filter((hunk) => firstChange(hunk) !== -1)
  const offsets = new Set(changing.map(({offset}) => offset))
  const dropped = proposed.filter(({offset}) => !offsets.has(offset))
  const edited = changing.filter((hunk) => !proposedTexts.has(textOf(hunk)))
  return [
    ...dropped.map((hunk): Amendment => ({action: 'dropped', part, line: lineOf(hunk)})),
    ...edited.map((hunk): Amendment => ({action: 'edited', part, line: lineOf(hunk)})),
  ]
}

/** Null if the hunks change nothing. */
async function amendContent(
  {step, name}: PreviewPart,
  hunks: Hunk[],
  proposed: Hunk[],
  changes: ChangeSet,
  context: AmendContext,
): Promise<Content | null> {
  const {before, after} = step as WriteStep | BufferStep
  const wholeOnly = (): ToolError =>
    mistakeAt(hunks[0]?.header, `The change of ${name} cannot be made in part`, 'Leave it as it is, or drop all of it.')
  if (after === null) throw wholeOnly()
  // An edit of the old content keeps all bytes that it does not name. A new file has the encoding that was proposed.
  const base = changes.content(before ?? after)
  const planned = changes.content(after)
  const hasBom = base instanceof Document && base.hasBom
  const unmarked = (list: Hunk[]): Hunk[] => (hasBom ? list.map(withoutBom) : list)
  const oldText = before === null ? '' : base.text.slice(hasBom ? 1 : 0)
  const text = applyHunks(unmarked(hunks), {text: oldText, proposed: unmarked(proposed)})
  if (text === oldText) return null
  if (!('action' in step)) return {text, bytes: Buffer.from(text)}
  if (!(base instanceof Document)) throw wholeOnly()

  const edited = await base.editRaw(splicesBetween(base.raw, text)).checked(context)
  // An undo can bring back bytes that are not text. The diff has only U+FFFD for those.
  const spellsOut = ({bytes}: Content): boolean => bytes.includes('\ufffd')
  if (!isUtf8(planned.bytes) && spellsOut(edited) && !spellsOut(base) && !spellsOut(planned)) throw wholeOnly()
  return edited
}

/** The byte order mark stays at the start of the file, whichever line ends up there. */
const withoutBom = (hunk: Hunk): Hunk =>
  hunk.offset > 0
    ? hunk
    : {...hunk, lines: hunk.lines.map((line) => ({...line, text: line.text.replace(/^(.)\ufeff/, '$1')}))}

/** The steps that stay, in their order. None may build on one that is dropped or edited. */
function rebuild(
  changes: ChangeSet,
  outcomes: Map<Step | BufferStep, Content | null>,
  parts: PreviewPart[],
): ChangeSet {
  const amended = new ChangeSet(changes.summaryOf)
  const staying = changes.steps.filter((step) => outcomes.get(step) !== null && !isIncidental(step))
  const needed = new PathSet(staying.flatMap(pathsOf))
  const altered = new PathSet()

  for (const step of changes.steps) {
    const outcome = outcomes.get(step)
    const standsAlone = step.action === 'chmod' && !step.isDependent
    const buildsOnAltered = outcome !== null && !standsAlone && pathsOf(step).some((path) => altered.overlaps(path))
    // A parent is not made for nothing, and one that is no longer emptied is not removed.
    if (isIncidental(step) && (buildsOnAltered || (step.action === 'mkdir' && !needed.overlaps(step.path)))) continue
    if (buildsOnAltered) {
      const name = parts.find((part) => stepsOf(part).includes(step))?.name
      const message = `The change of ${name} builds on a part that is amended`
      throw mistakeAt(undefined, message, 'Drop both, or leave the earlier one as it is.')
    }
    for (const path of outcome === undefined ? [] : pathsOf(step)) altered.add(path)
    if (outcome === null) continue
    if (step.action === 'write') {
      const [before, after] = changes.contentsOf(step)
      amended.appendWrite(step.path, before, outcome ?? after, step.mode)
    } else amended.append(step, isRelocation(step) ? changes.treeOf(step) : undefined)
  }
  for (const step of changes.buffers) {
    const outcome = outcomes.get(step)
    const [before, after] = changes.contentsOf(step)
    if (outcome !== null) amended.writeBuffer(step, before, outcome ?? after)
  }
  return amended
}

function explain(amendments: Amendment[]): string {
  const named = amendments
    .slice(0, AMENDMENTS_NAMED)
    .map(({action, part, line}) => (line === null ? `${action} ${part}` : `${action} the hunk at ${part}:${line}`))
  const rest = amendments.length - named.length
  const list = named.join('; ') + (rest > 0 ? `; and ${rest} more` : '')
  return `This is not what you proposed. The user ${list}. Only this diff applies: do not redo the rest unasked. Any earlier warning is about your own version.`
}
