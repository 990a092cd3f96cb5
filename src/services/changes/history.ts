import {isWithin} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import type {ChangeContext} from './context.ts'
import {readJournal, type StoredChange} from './journal.ts'
import {isIncidental, pathsOf} from './steps.ts'

export interface PastChange extends StoredChange {
  /** The id of the change that took it back, unless that was taken back in turn. */
  undoneBy: string | null
}

/** Newest first. */
export function pastChanges({folders, warn}: Pick<ChangeContext, 'folders' | 'warn'>): PastChange[] {
  const undoers = new Map<string | null, string>()
  const skipped = (folder: string): void => warn(`The journal's ${inline(folder)} is damaged, or from a later release.`)
  return readJournal(folders, skipped).map((change) => {
    const {id, undoes} = change.entry
    const undoneBy = undoers.get(id) ?? null
    if (undoneBy === null) undoers.set(undoes, id)
    return {...change, undoneBy}
  })
}

const pathsIn = ({entry: {steps, buffers = []}}: StoredChange): string[] => [
  ...steps.filter((step) => !isIncidental(step)).flatMap(pathsOf),
  ...buffers.flatMap(({path}) => path ?? []),
]

export const isReachable = (change: StoredChange, boundary: Boundary): boolean =>
  pathsIn(change).every((path) => boundary.contains(path) && !boundary.secrets.has(path))

export function isAtHand(
  change: StoredChange,
  {conversation, boundary}: Pick<ChangeContext, 'boundary' | 'conversation'>,
): boolean {
  if (conversation !== null) return change.entry.conversation === conversation
  const folders = change.entry.buffers?.flatMap(({path, folder}) => (path === null && folder ? folder : [])) ?? []
  return [...pathsIn(change), ...folders].some((path) => isWithin(boundary.workingDirectory, path))
}

export const whereAtHand = (conversation: string | null): string =>
  conversation === null ? 'under the working directory' : 'in this conversation'
