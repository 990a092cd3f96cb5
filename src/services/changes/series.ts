// A `Series` is the changes of one conversation, from some change on. Undos are among them, so some cancel out.
import {ToolError} from '../../base/errors.ts'
import {count, listSome} from '../../base/wording.ts'
import {readCalls} from '../transcript/read.ts'
import type {ChangeContext} from './context.ts'
import {idsUndoneBy} from './entry.ts'
import {describeUnreadable, isAtHand, pastChanges} from './history.ts'
import {KEPT, type StoredChange, timeOf} from './journal.ts'
import {showInline} from './path-names.ts'
import {withoutRebuilt} from './rebuilt.ts'
import {Rewind, type RewindContext} from './rewind.ts'
import {withoutUndoneSteps} from './undone-steps.ts'

/** Its lists have the latest first. */
export interface Series {
  all: StoredChange[]
  /** Without each undo and what that has undone, as far as both are in the series. */
  standing: StoredChange[]
  /** Those that stand and have reverted a whole part. What that had may lie before `since`, so with it there are none. */
  reverts: StoredChange[]
  /** Why changes may be missing from it, each as a sentence without its full stop. */
  gaps: string[]
}

/** Without a conversation, it has the changes under the working directory that belong to none. */
export async function readSeries(
  conversation: string | null,
  since: string | undefined,
  context: Pick<ChangeContext, 'boundary' | 'folders' | 'signal'>,
): Promise<Series> {
  const {boundary, folders} = context
  const logged = since === undefined && conversation !== null ? readCalls(folders, conversation, () => {}) : []
  const loggedIds = new Set(logged.flatMap(({change_id}) => change_id ?? []))
  const journal: StoredChange[] = []
  const unreadable: {id: string; gap: string}[] = []
  for await (const change of pastChanges(context)) {
    if (since !== undefined && timeOf(change.id) < timeOf(since)) break
    if ('entry' in change) journal.push(change)
    else unreadable.push({id: change.id, gap: `${describeUnreadable(change)}, and may be one of the changes`})
  }

  const members = new Set<string>()
  for (const change of journal.toReversed()) {
    const {id, conversation: own} = change.entry
    const undone = idsUndoneBy(change.entry)
    const isOwn = own === conversation && (id === since || isAtHand(change, {conversation, boundary}))
    // An undo from elsewhere, such as a shell, belongs with what it has undone.
    if (isOwn || (undone.length > 0 && undone.every((each) => members.has(each)))) members.add(id)
  }

  const standing: StoredChange[] = []
  const cancelled = new Set<string>()
  for (const change of journal) {
    if (cancelled.has(change.entry.id)) continue
    const undone = idsUndoneBy(change.entry)
    const cancelsOut = undone.length > 0 && undone.every((id) => members.has(id))
    if (members.has(change.entry.id) && !cancelsOut) standing.push(change)
    else for (const id of undone) cancelled.add(id)
  }

  const start = timeOf([...members][0] ?? '0')
  const gaps = unreadable.filter(({id}) => timeOf(id) > start || loggedIds.has(id)).map(({gap}) => gap)
  const pruned = [...loggedIds].filter((id) => !members.has(id) && !unreadable.some((each) => each.id === id))
  if (pruned.length > 0) {
    const limits = `${KEPT.days} days, ${KEPT.bytes / 1e6} MB and ${KEPT.changes} changes`
    gaps.push(
      `The journal, which keeps ${limits}, no longer has ${count(pruned.length, 'change')} of this conversation`,
    )
  }
  const reverts = standing.filter(({entry}) => entry.isWholeRevert && since === undefined)
  return {all: journal.filter(({entry}) => members.has(entry.id)), standing, reverts, gaps}
}

export function refuseIfIncomplete({gaps: [gap]}: Series): void {
  if (gap === undefined) return
  const hint = 'To undo the later changes, pass the first of them as since. list_changes shows them.'
  throw new ToolError('failed', `${gap}, so nothing was undone`, hint)
}

/**
 * The first way that meets no conflict, or else the one with the fewest. To play every step backwards is exact where
 * only these tools have been at work. To play only what stands gets past what the user has done about an undone move.
 */
export async function rewindSeries({all, standing, reverts}: Series, context: RewindContext): Promise<Rewind> {
  const trim = (changes: StoredChange[]): StoredChange[] =>
    withoutUndoneSteps(changes, new Set(standing), new Set(reverts))
  let best = await Rewind.of(trim(all), context)
  for (const changes of all.length > standing.length ? [trim(standing), all] : []) {
    if (best.conflicts.length === 0) break
    const other = await Rewind.of(changes, context)
    if (other.conflicts.length < best.conflicts.length) best = other
  }
  const lesser = withoutRebuilt(best.changes, best.conflicts, context.boundary)
  if (!lesser) return best
  const names = listSome(lesser.folders.map((folder) => showInline(folder, context.boundary)))
  context.warn(`These ignored outputs have been written since, and are left out: ${names}.`)
  return Rewind.of(lesser.changes, context)
}
