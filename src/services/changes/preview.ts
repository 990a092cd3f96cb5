import {count, inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import {type Hunks, hunksOf} from '../text/unified-diff.ts'
import type {ChangeSet} from './change-set.ts'
import {type BufferStep, isIncidental, routeOf, type Step, type WriteStep} from './steps.ts'
import {treeAt} from './tree.ts'

/** What happens to one path, as results tell it. */
export interface FileOutcome {
  path: string
  change: 'created' | 'modified' | 'removed' | 'moved' | 'trashed' | 'restored'
  destination?: string
}

/** A unified diff. A step without content is a line of plain text, which programs that apply patches pass over. */
export function previewOf(changes: ChangeSet, boundary: Boundary, maxLength = Number.POSITIVE_INFINITY): Hunks {
  const preview = {text: '', isWhole: true, added: 0, deleted: 0}
  const addDiff = (shown: string, {before, after}: WriteStep | BufferStep): void => {
    preview.text += `--- ${fileHeader('a', shown, before)}\n+++ ${fileHeader('b', shown, after)}\n`
    const hunks = hunksOf(changes.textOf(before), changes.textOf(after), maxLength - preview.text.length)
    preview.text += hunks.text
    preview.isWhole &&= hunks.isWhole
    preview.added += hunks.added
    preview.deleted += hunks.deleted
  }
  for (const step of changes.steps.filter((each) => !isIncidental(each))) {
    if (step.action === 'write') addDiff(boundary.show(step.path), step)
    else preview.text += `${describe(step, boundary)}\n`
  }
  for (const step of changes.buffers) addDiff(step.path === null ? step.name : boundary.show(step.path), step)
  return preview
}

export const bufferOutcomesOf = (steps: BufferStep[], boundary: Boundary): object[] =>
  steps.map((step) => ({buffer: step.name, path: step.path && boundary.show(step.path), change: changeOfText(step)}))

function changeOfText({before, after}: WriteStep | BufferStep): FileOutcome['change'] {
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

function changeOf(step: Step): FileOutcome['change'] {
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

function describe(step: Exclude<Step, {action: 'write'}>, boundary: Boundary): string {
  const path = inline(boundary.show(step.path))
  if (!('fingerprint' in step)) return `${step.action === 'mkdir' ? 'create' : 'remove'} the folder ${path}`
  const below = [...treeAt(routeOf(step)[0])].length - 1
  const what = below > 0 ? `${path} (a folder of ${count(below, 'entry', 'entries')})` : path
  if (step.action === 'move') return `move ${what} to ${inline(boundary.show(step.destination))}`
  return step.action === 'trash' ? `move ${what} to the trash` : `restore ${what} from the trash`
}
