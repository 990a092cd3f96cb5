import {checkDeadline} from '../../base/deadline.ts'
import {byteSize, count, inline} from '../../base/wording.ts'
import type {ListedPart} from '../access/approval.ts'
import type {Boundary} from '../access/boundary.ts'
import {Document} from '../text/document.ts'
import {countLines, type Hunks, hunksOf} from '../text/unified-diff.ts'
import type {ChangeSet} from './change-set.ts'
import {describeFormatChange, isOpaque} from './contents.ts'
import {isUsualMode, showMode} from './modes.ts'
import {showInline} from './path-names.ts'
import type {BufferStep, RelocationStep, Step, WriteStep} from './steps.ts'
import {
  type Change,
  changeOf,
  changeOfText,
  countChanges,
  describeSummary,
  type Summary,
  stepsToShow,
} from './summaries.ts'

/** What happens to one path, as results tell it. */
export interface FileOutcome {
  path: string
  change: Change
  destination?: string
  /** Of a symbolic link. */
  target?: string
  /** In octal, where it is what changes. */
  mode?: string
  /** For a folder that is summed up: how many files in it meet each fate. */
  counts?: Partial<Record<Change, number>>
}

/**
 * A preview is a unified diff, with one part for each step. That of a step without a text to show is one plain line,
 * which programs that apply patches pass over.
 */
export interface PreviewPart extends Hunks {
  step: Step | BufferStep | Summary
  name: string
  /** The start of its text: the two lines that name a file, or the one line of a step without content. */
  heading: string
  hasContent: boolean
  /** What its lines do not show, such as a change of line ends. */
  remark: string
}

export const stepsOf = ({step}: PreviewPart): (Step | BufferStep)[] => ('steps' in step ? step.steps : [step])

export const previewOf = (changes: ChangeSet, boundary: Boundary): Hunks =>
  joinParts([...partsOfPreview(changes, boundary)])

/** The same within the deadline, and with no hunk that would begin past `maxLength`. */
export async function previewUpTo(
  maxLength: number,
  changes: ChangeSet,
  {boundary, signal}: {boundary: Boundary; signal: AbortSignal},
): Promise<Hunks & {parts: PreviewPart[]}> {
  const parts: PreviewPart[] = []
  for (const part of partsOfPreview(changes, boundary, maxLength)) {
    parts.push(part)
    await checkDeadline(signal)
  }
  return {...joinParts(parts), parts}
}

/** A diff as the journal keeps it, which says so if it is not whole. */
export const toKeptDiff = ({text, isWhole}: Hunks): string => (isWhole ? text : `${text}\n[The rest is not kept.]\n`)

export function* partsOfPreview(
  changes: ChangeSet,
  boundary: Boundary,
  maxLength = Number.POSITIVE_INFINITY,
): Generator<PreviewPart> {
  let room = maxLength
  const diffOf = (shown: string, step: WriteStep | BufferStep): PreviewPart => {
    const remark = 'action' in step ? remarkOn(step, changes) : ''
    const heading = `--- ${fileHeader('a', shown, step.before)}\n+++ ${fileHeader('b', shown, step.after, remark)}\n`
    const hunks = hunksOf(changes.textOf(step.before), changes.textOf(step.after), room - heading.length)
    room -= heading.length + hunks.text.length
    return {...hunks, text: heading + hunks.text, step, name: inline(shown), heading, hasContent: true, remark}
  }
  const lineOf = (step: Step | Summary): PreviewPart => {
    const text = `${describe(step, changes, boundary)}\n`
    const name = showInline(step.path, boundary)
    return {text, isWhole: true, added: 0, deleted: 0, step, name, heading: text, hasContent: false, remark: ''}
  }
  for (const step of stepsToShow(changes.steps)) {
    const hasText = step.action === 'write' && !changes.contentsOf(step).some(isOpaque)
    yield hasText ? diffOf(boundary.show(step.path), step) : lineOf(step)
  }
  for (const step of changes.buffers) yield diffOf(step.path === null ? step.name : boundary.show(step.path), step)
}

export const listPart = ({step, name, text, added, deleted}: PreviewPart): ListedPart => ({
  name,
  change: 'action' in step ? changeOf(step) : changeOfText(step),
  path: step.path,
  buffer: 'action' in step ? null : step.name,
  lines: countLines(text),
  added,
  deleted,
})

const joinParts = (parts: Hunks[]): Hunks => ({
  text: parts.map(({text}) => text).join(''),
  isWhole: parts.every(({isWhole}) => isWhole),
  added: parts.reduce((sum, {added}) => sum + added, 0),
  deleted: parts.reduce((sum, {deleted}) => sum + deleted, 0),
})

export const bufferOutcomesOf = (steps: BufferStep[], boundary: Boundary): object[] =>
  steps.map((step) => ({buffer: step.name, path: step.path && boundary.show(step.path), change: changeOfText(step)}))

export const outcomesOf = (steps: Step[], boundary: Boundary): FileOutcome[] =>
  stepsToShow(steps).map((step) => ({
    path: boundary.show(step.path),
    change: changeOf(step),
    destination: step.action === 'move' ? boundary.show(step.destination) : undefined,
    target: 'target' in step ? step.target : undefined,
    mode: step.action === 'chmod' ? showMode(step.newMode) : undefined,
    counts: step.action === 'summary' ? countChanges(step) : undefined,
  }))

/** A tab tells `patch` where a name ends, so a remark can follow it. */
function fileHeader(side: string, shown: string, digest: string | null, remark = ''): string {
  if (digest === null) return '/dev/null'
  const name = inline(shown.startsWith('/') ? shown : `${side}/${shown}`)
  return name.includes(' ') || remark !== '' ? `${name}\t${remark}` : name
}

/** What the lines of a diff do not show, or not so that anybody would see it. */
function remarkOn(step: WriteStep, changes: ChangeSet): string {
  const [before, after] = changes.contentsOf(step)
  if (!before) return remarkOnMode('file', step.mode).trim()
  if (!(before instanceof Document && after instanceof Document)) return ''
  const remarks = describeFormatChange(before, after)
  if (remarks.length === 0 && before.text === after.text) return '(only bytes that are not text change)'
  return remarks.length > 0 ? `(${remarks.join('; ')})` : ''
}

const remarkOnMode = (kind: string, mode: number | undefined): string =>
  mode === undefined || isUsualMode(kind, mode) ? '' : ` (mode ${showMode(mode)})`

function describe(step: Step | Summary, changes: ChangeSet, boundary: Boundary): string {
  const path = showInline(step.path, boundary)
  switch (step.action) {
    case 'summary':
      return describeSummary(step, path)
    case 'write':
      return describeOpaqueWrite(step, path, changes)
    case 'mkdir':
      return `create the folder ${path}${remarkOnMode('folder', step.mode)}`
    case 'rmdir':
      return `remove the folder ${path}`
    case 'chmod':
      return `change the mode of ${path} from ${showMode(step.oldMode)} to ${showMode(step.newMode)}`
    case 'link':
    case 'unlink':
      return `${step.action === 'link' ? 'create' : 'remove'} the link ${path} to ${inline(step.target)}`
    default:
      return describeRelocation(step, path, changes, boundary)
  }
}

function describeOpaqueWrite(step: WriteStep, path: string, changes: ChangeSet): string {
  const [before, after] = changes.contentsOf(step).map((content) => content && byteSize(content.bytes.length))
  if (!before) return `create the binary file ${path} of ${after}${remarkOnMode('file', step.mode)}`
  return after
    ? `change the binary file ${path} from ${before} to ${after}`
    : `remove the binary file ${path} of ${before}`
}

function describeRelocation(step: RelocationStep, path: string, changes: ChangeSet, boundary: Boundary): string {
  const below = changes.treeOf(step).entries.length - 1
  const what = below > 0 ? `${path} (a folder of ${count(below, 'entry', 'entries')})` : path
  if (step.action === 'move') return `move ${what} to ${showInline(step.destination, boundary)}`
  return step.action === 'trash' ? `move ${what} to the trash` : `restore ${what} from the trash`
}
