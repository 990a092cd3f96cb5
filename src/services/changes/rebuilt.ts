// A big folder that git ignores is soon built again, and that must not keep the sources of a change from being restored.
import {isWithin} from '../../base/paths.ts'
import type {Boundary} from '../access/boundary.ts'
import type {StoredChange} from './journal.ts'
import type {Conflict} from './rewind.ts'
import type {Step} from './steps.ts'

const outputOf = ({summarisedIn, isOutput, path}: Step): string | undefined => (isOutput ? path : summarisedIn)

/** The changes without each summarised folder that has a conflict. Undefined if there is none, or nothing else. */
export function withoutRebuilt(
  changes: StoredChange[],
  conflicts: Conflict[],
  boundary: Boundary,
): {changes: StoredChange[]; folders: string[]} | undefined {
  const summarised = new Set(changes.flatMap(({entry}) => entry.steps.flatMap((step) => outputOf(step) ?? [])))
  const folders = [...summarised].filter((folder) => conflicts.some(({name}) => isWithin(boundary.show(folder), name)))
  if (folders.length === 0) return undefined
  const rest = changes.map(({entry, ...change}) => ({
    ...change,
    entry: {...entry, steps: entry.steps.filter((step) => !folders.includes(outputOf(step) ?? ''))},
  }))
  const hasMore = rest.some(({entry: {steps, buffers = []}}) => steps.length + buffers.length > 0)
  return hasMore ? {changes: rest, folders} : undefined
}
