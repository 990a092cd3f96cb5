import {checkDeadline} from '../../base/deadline.ts'
import {count, inline} from '../../base/wording.ts'
import type {ListedPart} from '../access/approval.ts'
import type {Boundary} from '../access/boundary.ts'
import {countLines, type Hunks, hunksOf} from '../text/unified-diff.ts'
import type {ChangeSet} from './change-set.ts'
import {type BufferStep, isIncidental, type Step, type WriteStep} from './steps.ts'

/** What happens to one path, as results tell it. */
export interface FileOutcome {
  path: string
  change: 'created' | 'modified' | 'removed' | 'moved' | 'trashed' | 'restored'
  destination?: string
}

/**
 * A preview is a unified diff, with one part for each step. That of a step without content is a line of plain text,
 * which programs that apply patches pass over.
 */
export interface PreviewPart extends Hunks {
  step: Step | BufferStep
  name: string
  /** The start of its text: the two lines that name a file, or the one line of a step without content. */
  heading: string
  hasContent: boolean
}

export const previewOf = (changes: ChangeSet, boundary: Boundary): Hunks =>
  joinParts([...partsOfPreview(changes, boundary)])

/** The same within the deadline, and with no hunk that would begin past `maxLength`. */
export async function previewUpTo(
  maxLength: number,
  changes: ChangeSet,
  {boundary, signal}: {boundary: Boundary; signal: AbortSignal},
): Promise<Hunks> {
  const parts: Hunks[] = []
  for (const part of partsOfPreview(changes, boundary, maxLength)) {
    parts.push(part)
    await checkDeadline(signal)
  }
  return joinParts(parts)
}

export function* partsOfPreview(
  changes: ChangeSet,
  boundary: Boundary,
  maxLength = Number.POSITIVE_INFINITY,
): Generator<PreviewPart> {
  let room = maxLength
  const diffOf = (shown: string, step: WriteStep | BufferStep): PreviewPart => {
    const heading = `--- ${fileHeader('a', shown, step.before)}\n+++ ${fileHeader('b', shown, step.after)}\n`
    const hunks = hunksOf(changes.textOf(step.before), changes.textOf(step.after), room - heading.length)
    room -= heading.length + hunks.text.length
    return {...hunks, text: heading + hunks.text, step, name: inline(shown), heading, hasContent: true}
  }
  const lineOf = (step: Exclude<Step, WriteStep>): PreviewPart => {
    const text = `${describe(step, changes, boundary)}\n`
    const name = inline(boundary.show(step.path))
    return {text, isWhole: true, added: 0, deleted: 0, step, name, heading: text, hasContent: false}
  }
  for (const step of changes.steps.filter((each) => !isIncidental(each)))
    yield step.action === 'write' ? diffOf(boundary.show(step.path), step) : lineOf(step)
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

export function changeOfText({before, after}: WriteStep | BufferStep): FileOutcome['change'] {
  if (before === null) return 'created'
  return after === null ? 'removed' : 'modified'
}

export function outcomesOf(steps: Step[], boundary: Boundary): FileOutcome[] {
  return steps
    .filter((step) => !isIncidental(step))
    .map((step) => ({
      path: boundary.show(step.path),
      change: changeOf(step),
      destination: step.action === 'move' ? boundary.show(step.destination) : undefined,
    }))
}

export function changeOf(step: Step): FileOutcome['change'] {
  if (step.action === 'write') return changeOfText(step)
  return ({mkdir: 'created', rmdir: 'removed', move: 'moved', trash: 'trashed', untrash: 'restored'} as const)[
    step.action
  ]
}

/** A tab tells `patch` where a name with spaces ends. */
function fileHeader(side: string, shown: string, digest: string | null): string {
  if (digest === null) return '/dev/null'
  const name = inline(shown.startsWith('/') ? shown : `${side}/${shown}`)
  return name.includes(' ') ? `${name}\t` : name
}

function describe(step: Exclude<Step, {action: 'write'}>, changes: ChangeSet, boundary: Boundary): string {
  const path = inline(boundary.show(step.path))
  if (!('fingerprint' in step)) return `${step.action === 'mkdir' ? 'create' : 'remove'} the folder ${path}`
  const below = changes.treeOf(step).entries.length - 1
  const what = below > 0 ? `${path} (a folder of ${count(below, 'entry', 'entries')})` : path
  if (step.action === 'move') return `move ${what} to ${inline(boundary.show(step.destination))}`
  return step.action === 'trash' ? `move ${what} to the trash` : `restore ${what} from the trash`
}
