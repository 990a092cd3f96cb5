import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {isWithin, workTreeOf} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import type {ChangeContext} from './context.ts'
import {idsUndoneBy} from './entry.ts'
import {readChanges, type StoredChange, timeOf, type UnreadableChange} from './journal.ts'
import {isIncidental, isSecretIn, pathsOf, type Step} from './steps.ts'

export interface PastChange extends StoredChange {
  /** The id of the change that took it back, unless that was taken back in turn. */
  undoneBy: string | null
}

/** Newest first. The journal is read only as far as the caller goes. */
export async function* pastChanges({
  folders,
  signal,
}: Pick<ChangeContext, 'folders' | 'signal'>): AsyncGenerator<{id: string} & (PastChange | UnreadableChange)> {
  const undoers = new Map<string, string>()
  for (const change of readChanges(folders)) {
    await checkDeadline(signal)
    if ('fault' in change) {
      yield change
      continue
    }
    const {id} = change.entry
    const undoneBy = undoers.get(id) ?? null
    if (undoneBy === null) for (const undone of idsUndoneBy(change.entry)) undoers.set(undone, id)
    yield {...change, undoneBy}
  }
}

/** Those of the ids whose changes are undone. A change need not be in the journal any longer for its undo to tell. */
export async function findUndone(
  ids: string[],
  context: Pick<ChangeContext, 'folders' | 'signal'>,
): Promise<Set<string>> {
  const undone = new Set<string>()
  if (ids.length === 0) return undone
  const oldest = ids.reduce((time, id) => Math.min(time, timeOf(id)), Number.POSITIVE_INFINITY)
  for await (const change of pastChanges(context)) {
    if (timeOf(change.id) <= oldest) break
    if ('entry' in change && change.undoneBy === null) for (const id of idsUndoneBy(change.entry)) undone.add(id)
  }
  return undone
}

export const describeUnreadable = ({folder, fault}: UnreadableChange): string =>
  `The journal's ${inline(folder)} is ${fault === 'later' ? 'from a later release' : 'damaged'}`

/** Undefined if there is no such change. It throws if there is one, but that cannot be read. */
export async function findChange(
  id: string,
  context: Pick<ChangeContext, 'folders' | 'signal' | 'warn'>,
): Promise<PastChange | undefined> {
  for await (const change of pastChanges(context)) {
    if ('entry' in change) {
      if (change.id === id) return change
    } else if (change.id === id) throw new ToolError('failed', describeUnreadable(change), 'Tell the user.')
    else context.warn(`${describeUnreadable(change)}.`)
  }
  return undefined
}

/** The latest change at hand that is neither undone nor an undo. None is sought behind one that cannot be read. */
export async function findLatestToUndo(
  context: Pick<ChangeContext, 'boundary' | 'conversation' | 'folders' | 'signal'>,
): Promise<PastChange | undefined> {
  for await (const change of pastChanges(context)) {
    if ('fault' in change) {
      throw new ToolError(
        'failed',
        `${describeUnreadable(change)}. It may be the latest change, so nothing was undone`,
        'Tell the user. To undo an older change, pass its id from list_changes.',
      )
    }
    if (change.undoneBy === null && change.entry.undoes === null && isAtHand(change, context)) return change
  }
  return undefined
}

const pathsIn = ({entry: {steps, buffers = []}}: StoredChange): string[] => [
  ...steps.filter((step) => !isIncidental(step)).flatMap(pathsOf),
  ...buffers.flatMap(({path}) => path ?? []),
]

export function isReachable({entry: {steps, buffers = [], git = []}}: StoredChange, boundary: Boundary): boolean {
  const isOpen = (step: Step): boolean =>
    pathsOf(step).every((path) => boundary.contains(path) && !isSecretIn(step, path, boundary.secrets))
  return (
    steps.every((step) => isIncidental(step) || isOpen(step)) &&
    git.every(({repository}) => boundary.contains(repository)) &&
    buffers.every(({path}) => path === null || (boundary.contains(path) && !boundary.secrets.has(path)))
  )
}

export function isAtHand(
  change: StoredChange,
  {conversation, boundary}: Pick<ChangeContext, 'boundary' | 'conversation'>,
): boolean {
  if (conversation !== null) return change.entry.conversation === conversation
  const folders = change.entry.buffers?.flatMap(({path, folder}) => (path === null && folder ? folder : [])) ?? []
  const repositories = change.entry.git?.map(({repository}) => repository) ?? []
  return (
    [...pathsIn(change), ...folders, ...repositories].some((path) => isWithin(boundary.workingDirectory, path)) ||
    repositories.some((repository) => repository === workTreeOf(boundary.workingDirectory))
  )
}

export const describeScope = (conversation: string | null): string =>
  conversation === null ? 'under the working directory' : 'in this conversation'
