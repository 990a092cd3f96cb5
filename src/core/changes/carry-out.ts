// The one write path: plan, check, permit, apply, journal.
import {toPieces} from '../paging/pieces.ts'
import type {Policy} from '../permissions/policy.ts'
import type {Subject} from '../permissions/rules.ts'
import type {Context, Pageable} from '../tool.ts'
import type {Proposal} from './change-set.ts'
import {lock} from './lock.ts'
import {preflight, refuseIfProtected, refuseIfUnsaved} from './preflight.ts'
import {outcomesOf, previewOf} from './preview.ts'
import {recover, transact} from './transaction.ts'

export interface ChangingCall {
  tool: string
  given: Record<string, unknown>
  /** What the arguments name, as they spell it. */
  subjects: Subject[]
  isDryRun: boolean
  plan(): Promise<Proposal>
}

/** The lock covers the plan too, so that each of several simultaneous edits starts from the one before it. */
export async function carryOut(call: ChangingCall, policy: Policy, context: Context): Promise<Pageable> {
  // These come before the plan, since they would be the real cause of its errors.
  const named = call.subjects.map(({value}) => value)
  for (const path of named) refuseIfProtected(path, context.boundary)
  refuseIfUnsaved(named, context.boundary)
  const release = call.isDryRun ? undefined : await lock(context.signal)
  try {
    if (release) recover(context.warn)
    return await planAndApply(call, policy, context)
  } finally {
    release?.()
  }
}

async function planAndApply(call: ChangingCall, policy: Policy, context: Context): Promise<Pageable> {
  const {boundary, conversation, budget} = context
  const {verb, object, changes, data, undoes = null} = await call.plan()
  const [title, summary] = [`${verb[0]} ${object}`, `${verb[1]} ${object}`]
  const {steps} = changes
  const aliases = new Map(call.subjects.map(({value, alias}) => [value, alias]))
  const subjects = preflight(steps, boundary).map(
    (value): Subject => ({kind: 'path', value, alias: aliases.get(value)}),
  )
  if (steps.length > 0) {
    // The name that a file gets in the trash is no part of what the user approves.
    const substance = [call.tool, call.given, steps.map((step) => ({...step, trashed: undefined, info: undefined}))]
    await policy.permit({
      title: call.isDryRun ? `see what it would mean to ${title}` : title,
      subjects,
      substance,
      preview: () => previewOf(changes, boundary).text,
    })
  }
  const {text, isWhole, added, deleted} = previewOf(changes, boundary, budget)

  // A deadline or a signal gets its last turn here. From then on nothing waits, so a change is never reported as stopped.
  await new Promise(setImmediate)
  context.signal.throwIfAborted()
  const id =
    call.isDryRun || steps.length === 0
      ? null
      : transact(changes, {tool: call.tool, summary, conversation, undoes}, context.warn)

  const counts = added + deleted > 0 ? ` (+${added} -${deleted})` : ''
  const outcome =
    steps.length === 0
      ? 'nothing written: the text is already as asked, and line endings stay as the file has them'
      : id === null
        ? `dry run, nothing written: would ${title}${counts}`
        : `${summary}${counts}; written as change ${id}`
  const lines = toPieces(text, {isWhole, startsPage: false})
  return {
    itemCount: lines.length,
    withFirst(count) {
      const truncated = !isWhole || count < lines.length
      const diff = lines.slice(0, count).join('')
      return {
        summary: outcome,
        data: {written: id !== null, change_id: id, ...data, files: outcomesOf(steps, boundary), added, deleted, diff},
        content: id !== null && added + deleted === 0 ? '' : diff,
        truncated,
        warnings: truncated ? ['The diff is cut to the budget. The change itself is not.'] : [],
      }
    },
  }
}
