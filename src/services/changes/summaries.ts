// A build writes thousands of files that nobody wants to read. The steps in such a folder are shown as one `Summary`.
import {count} from '../../base/wording.ts'
import {isIncidental, type Step} from './steps.ts'

export interface Summary {
  action: 'summary'
  /** The folder. */
  path: string
  steps: Step[]
}

export type Change = 'created' | 'modified' | 'removed' | 'moved' | 'trashed' | 'restored'

const CHANGES = {
  mkdir: 'created',
  rmdir: 'removed',
  chmod: 'modified',
  link: 'created',
  unlink: 'removed',
  move: 'moved',
  trash: 'trashed',
  untrash: 'restored',
} as const

export function changeOfText({before, after}: {before: string | null; after: string | null}): Change {
  if (before === null) return 'created'
  return after === null ? 'removed' : 'modified'
}

export function changeOf(step: Step | Summary): Change {
  if (step.action === 'write') return changeOfText(step)
  if (step.action !== 'summary') return CHANGES[step.action]
  const fates = new Set(step.steps.map(changeOf))
  return fates.size === 1 && fates.has('created') ? 'created' : 'modified'
}

/** The steps that are worth showing. Each summary stands where its first step does. */
export function stepsToShow(steps: Step[]): (Step | Summary)[] {
  const summaries = new Map<string, Summary>()
  const shown: (Step | Summary)[] = []
  for (const step of steps.filter((each) => !isIncidental(each))) {
    const path = step.summarisedIn
    const known = path === undefined ? undefined : summaries.get(path)
    if (path === undefined) shown.push(step)
    else if (known) known.steps.push(step)
    else {
      const summary: Summary = {action: 'summary', path, steps: [step]}
      summaries.set(path, summary)
      shown.push(summary)
    }
  }
  return shown
}

/** How many files meet each fate. One that has several steps counts once, as modified. */
export function countChanges({steps}: Summary): Partial<Record<Change, number>> {
  const fates = new Map<string, Change>()
  for (const step of steps) fates.set(step.path, fates.has(step.path) ? 'modified' : changeOf(step))
  const counts: Partial<Record<Change, number>> = {}
  for (const fate of [...fates.values()].sort()) counts[fate] = (counts[fate] ?? 0) + 1
  return counts
}

export const countFiles = ({steps}: Summary): number => new Set(steps.map(({path}) => path)).size

export function describeSummary(summary: Summary, name: string): string {
  const counts = Object.entries(countChanges(summary))
  const fates = counts.map(([fate, number]) => `${number} ${fate}`).join(', ')
  return `change ${count(countFiles(summary), 'file')} in ${name} (${fates}), which git ignores`
}
