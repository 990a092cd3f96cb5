// The one write path, which every change to the user's files takes. A tool returns a `Proposal` with a `ChangeSet`: a
// list of `Step`s, each of which has an inverse. `carryOut` checks them, has them permitted, applies all or none, and
// keeps them in the journal, from which undo.ts plans the way back.

import {type ErrorCode, ToolError} from '../../base/errors.ts'
import type {PermissionRequest} from '../access/approval.ts'
import type {Subject} from '../access/rules.ts'
import {answerChange, type ChangeAnswer} from './answer.ts'
import {checkCargo} from './cargo.ts'
import type {ChangeContext} from './context.ts'
import {describePlaces} from './places.ts'
import {preflight, refuseIfProtected} from './preflight.ts'
import {
  bufferOutcomesOf,
  listPart,
  outcomesOf,
  type PreviewPart,
  partsOfPreview,
  previewUpTo,
  toKeptDiff,
} from './preview.ts'
import type {Proposal} from './proposal.ts'
import {checkSyntax, type SyntaxErrorPlace} from './syntax-errors.ts'
import {transact, withChangesLocked} from './transaction.ts'

const KEPT_DIFF_LENGTH = 1_000_000

/** With these errors, an amendment is at fault. */
const MENDABLE: ErrorCode[] = ['invalid_input', 'failed', 'too_large']

export interface ChangingCall {
  tool: string
  given: Record<string, unknown>
  /** What the arguments name, as they spell it. */
  subjects: Subject[]
  isDryRun: boolean
  beforeLock?(): unknown
  plan(): Promise<Proposal>
  /** Throws unless the change may be made. */
  permit(request: PermissionRequest): Promise<void>
  /** The preview as the user has edited it. If it cannot be applied, `askAgain` gives the error to throw. */
  amendment?: {diff: string; askAgain(request: PermissionRequest, mistake: ToolError): Promise<ToolError>}
}

/** The lock covers the plan too, so that each of several simultaneous edits starts from the one before it. */
export async function carryOut(call: ChangingCall, context: ChangeContext): Promise<ChangeAnswer> {
  // This comes before the plan, since it would be the real cause of its errors.
  for (const {value} of call.subjects) refuseIfProtected(value, context.boundary)
  await call.beforeLock?.()
  return call.isDryRun ? planAndApply(call, context) : withChangesLocked(context, () => planAndApply(call, context))
}

async function planAndApply(call: ChangingCall, context: ChangeContext): Promise<ChangeAnswer> {
  const planned = await call.plan()
  const syntax = await checkSyntax(planned.changes, context)
  const proposal = await permitProposal(planned, syntax.warnings, call, context)
  const {errors, warnings} = proposal === planned ? syntax : await checkSyntax(proposal.changes, context)
  for (const warning of warnings) context.warn(warning)
  return apply(proposal, errors, call, context)
}

/** Returns what is to be applied: the proposal, or what the user has made of it. */
async function permitProposal(
  proposal: Proposal,
  warnings: string[],
  call: ChangingCall,
  context: ChangeContext,
): Promise<Proposal> {
  const {verb, object, changes, git, caution} = proposal
  const title = `${verb[0]} ${object}`
  const aliases = new Map(call.subjects.map(({value, alias}) => [value, alias]))
  const subjects = [...(await preflight(changes, context)), ...(git?.subjects ?? [])].map((subject) => ({
    alias: aliases.get(subject.value),
    ...subject,
  }))
  const cargo = await checkCargo(changes, context)
  if (cargo && call.isDryRun) context.warn(`It would take along ${cargo}.`)
  if (changes.isEmpty && !git) return proposal

  let knownParts: PreviewPart[] | undefined
  const parts = (): PreviewPart[] => {
    knownParts ??= context.compute(() => [...partsOfPreview(changes, context.boundary)])
    return knownParts
  }
  // With only some of its files, a repository would not be as its index says.
  const isIndivisible = git !== undefined || proposal.isIndivisible
  const isGuarded = cargo !== undefined && !call.isDryRun
  const request: PermissionRequest = {
    title: call.isDryRun ? `see what it would mean to ${title}` : title,
    subjects,
    caution: isGuarded ? `it takes along ${cargo}` : caution,
    isGuarded,
    warnings,
    substance: [call.tool, call.given, ...substanceOf(proposal)],
    preview: () =>
      (git?.preview ?? '') +
      parts()
        .map(({text}) => text)
        .join(''),
    parts: isIndivisible ? undefined : () => parts().map(listPart),
  }
  if (isIndivisible && call.amendment)
    throw new ToolError(
      'invalid_input',
      `${git ? 'A change of a repository' : 'A move'} cannot be amended`,
      'Approve it without --amendment.',
    )
  await call.permit(request)
  if (!call.amendment) return proposal
  try {
    return await (await import('./amend.ts')).amendProposal(proposal, parts(), call.amendment.diff, context)
  } catch (error) {
    if (!(error instanceof ToolError && MENDABLE.includes(error.code))) throw error
    throw await call.amendment.askAgain(request, error)
  }
}

/** What the user approves of a change. */
function substanceOf({changes, git, tellsTime}: Proposal): unknown[] {
  const withoutTime = <Each extends object>(step: Each): Each =>
    tellsTime && 'after' in step && typeof step.after === 'string'
      ? {...step, after: changes.textOf(step.after).replace(/\d\d:\d\d/g, '')}
      : step
  // The name that a file gets in the trash is no part of it.
  const steps = changes.steps.map((step) => ({...withoutTime(step), trashed: undefined, info: undefined}))
  return [steps, changes.buffers.map(withoutTime), ...(git?.steps ?? [])]
}

async function apply(
  proposal: Proposal,
  syntaxErrors: SyntaxErrorPlace[],
  call: ChangingCall,
  context: ChangeContext,
): Promise<ChangeAnswer> {
  const {boundary, conversation, budget, signal} = context
  const {verb, object, changes, git, undoes: [undoes = null, ...later] = [], isWholeRevert} = proposal
  const {steps, buffers} = changes
  const preview = await previewUpTo(Math.max(budget, KEPT_DIFF_LENGTH), changes, context)
  const diff = {...preview, text: (git?.preview ?? '') + preview.text}
  // An undo of changes that cancel out writes nothing, but they count as undone from then on.
  const isNothing = changes.isEmpty && undoes === null
  const isToBeWritten = !call.isDryRun && !isNothing
  // This comes first, so that nothing can fail once the change is made.
  const places = isToBeWritten && proposal.shows ? await describePlaces(preview.parts, proposal, signal) : undefined

  const alsoUndoes = later.length > 0 ? later : undefined
  const about = {tool: call.tool, summary: `${verb[1]} ${object}`, conversation, undoes, alsoUndoes, isWholeRevert}
  const id = isToBeWritten ? await transact(proposal, about, toKeptDiff(diff), context) : null
  const record = {
    written: id !== null,
    change_id: id,
    files: outcomesOf(steps, boundary),
    buffers: bufferOutcomesOf(buffers, boundary),
    ...(syntaxErrors.length > 0 && {syntax_errors: syntaxErrors}),
  }

  if (id !== null && steps.length > 0) {
    const request = {files: record.files, folder: boundary.workingDirectory}
    // The change is made, whatever Emacs says.
    await context.bridge.notifyEmacs('follow-files', request, 'its buffers may show the former text').catch(() => {})
  }
  return answerChange(proposal, {record, diff, places, isNothing}, budget)
}
