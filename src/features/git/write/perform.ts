// Writing to git repositories. Each tool checks its call and returns a `PreparedWrite`, with what the user is asked.
// Once that is permitted, it hands a `GitWrite` to `performWrite`, which runs git with the user's hooks, has Emacs
// follow, and keeps in the journal what undo.ts needs. trust.ts comes before anything that the repository names is run.

import type {Pageable} from '../../../base/answer.ts'
import {ToolError, toToolError} from '../../../base/errors.ts'
import {count, headAndTail, indented} from '../../../base/wording.ts'
import {ChangeSet} from '../../../services/changes/change-set.ts'
import type {BranchStep, GitState, GitStep, HeadStep} from '../../../services/changes/git-steps.ts'
import {recordMadeChange, withChangesLocked} from '../../../services/changes/transaction.ts'
import type {Repository} from '../repository.ts'
import {type Report, toAnswer} from './answer.ts'
import type {WriteContext} from './context.ts'
import {followInEmacs} from './follow.ts'
import {journalHookEdits} from './hook-edits.ts'
import {type GitCommand, type GitEnding, runWithHooks} from './hooks.ts'
import {differingNames, keepNames, readIndex} from './index-entries.ts'
import {Snapshot} from './snapshot.ts'
import {isSameHead, readHead, readState, tipOf} from './state.ts'

export interface GitWrite {
  tool: string
  /** For an error: "Nothing was committed". */
  failure: string
  /** Where the repository stood when the write was checked. */
  expected: GitState
  command: GitCommand
  /** What it does to HEAD, if anything. */
  action?: HeadStep['action']
  /** A merge that ends on this commit is a fast-forward. */
  theirs?: string
  newBranch?: Pick<BranchStep, 'branch' | 'upstream'>
  /** The names that git rewrites in the work tree. */
  rewritten?: string[]
  /** The names that a hook is likely to rewrite. What it does to them is a change of its own. */
  exposedToHooks?: string[]
  /** Finishes or takes back whatever git has left half done. It must not wait for anything. */
  settle?(how: GitEnding['how'], snapshot: Snapshot): void
  /** Only called if the repository has changed. */
  report(after: GitState, ending: GitEnding): Promise<Report>
}

/** After a success, only so much is shown of what git and the hooks have printed. */
const MAX_OUTPUT_LINES = 5

/** How lint-staged, pre-commit and their like report a step that has gone well. */
const PROGRESS = /^\s*(\[(STARTED|COMPLETED|SKIPPED)\]|[✔❯⋯↓] |$)|\.{3}(\(no files to check\))?(Passed|Skipped)$/

export const performWrite = (repository: Repository, write: GitWrite, context: WriteContext): Promise<Pageable> =>
  withChangesLocked(context, () => performLocked(repository, write, context))

async function performLocked(repository: Repository, write: GitWrite, context: WriteContext): Promise<Pageable> {
  const {action, command, expected, rewritten = [], exposedToHooks = []} = write
  const before = readState(repository)
  if (!isSameHead(before, expected) || differingNames(before.index, expected.index).size > 0) {
    const hint = 'Look at the present state, then call again.'
    throw new ToolError('conflict', `${write.failure}, as the repository has changed meanwhile`, hint)
  }
  const snapshot = await Snapshot.take(repository, rewritten)
  const beforeHooks = await Snapshot.take(repository, exposedToHooks)
  const settle = (how: GitEnding['how']): void => {
    try {
      // Git has had an index of its own. What the user has staged while the hooks ran is no part of this change.
      if (command.indexFile) before.index = readIndex(repository)
      write.settle?.(how, snapshot)
    } catch (error) {
      context.warn(`The repository may be half changed: ${toToolError(error).message}. git_status shows its state.`)
    }
    if (context.signal.aborted && !isSameHead(readHead(repository), before))
      context.warn('Git had done its work when the call was stopped. That stands, and undo_change does not know of it.')
  }
  const ending = await runWithHooks(repository, command, settle, context)
  const hasCommitted = (): boolean => ending.how !== 'failed' && !isSameHead(readHead(repository), before)
  const hookEdits = await journalHookEdits(repository, beforeHooks, {tool: write.tool, hasCommitted}, context)
  await followInEmacs(repository, [...rewritten, ...exposedToHooks], context)

  const after = readState(repository)
  const steps = stepsOf(repository, write, before, after)
  // If a commit has failed and HEAD has moved, somebody else has moved it.
  if (steps.length === 0 || (action === 'commit' && ending.how === 'failed')) throw failureOf(write, ending, context)
  const reported = await write.report(after, ending)
  const report = {...reported, summary: reported.summary + repository.whereabouts}
  if (ending.how === 'stopped') context.warn('That was done when the deadline came, but a hook was cut short.')
  const id = await journalWrite({tool: write.tool, steps, snapshot}, report, context)
  const output = report.output ?? (ending.how === 'succeeded' ? shortenOutput(ending.output) : ending.output)
  return toAnswer(repository, report, {id, hookEdits, output}, context.budget)
}

function shortenOutput(output: string): string {
  const lines = output.split('\n').filter((line) => !PROGRESS.test(line))
  const surplus = lines.length - MAX_OUTPUT_LINES
  return (surplus > 1 ? [`[${count(surplus, 'earlier line')} left out]`, ...lines.slice(surplus)] : lines).join('\n')
}

function stepsOf(
  repository: Repository,
  {action, theirs, newBranch}: GitWrite,
  before: GitState,
  after: GitState,
): GitStep[] {
  const {top} = repository.layout
  const steps: GitStep[] = []
  const tip = newBranch && tipOf(repository, newBranch.branch)
  if (tip) steps.push({action: 'branch', repository: top, ...newBranch, before: null, after: tip})
  if (action) {
    if (isSameHead(before, after)) return []
    const names = differingNames(before.index, after.index)
    const trim = (state: GitState): GitState => keepNames(state, (name) => names.has(name))
    steps.push({
      action: after.commit === theirs ? 'fast-forward' : action,
      repository: top,
      before: trim(before),
      after: trim(after),
    })
  }
  return steps
}

function failureOf({failure}: GitWrite, {how, output}: GitEnding, {budget}: WriteContext): ToolError {
  const printed = output === '' ? '' : ` It printed:\n${indented(headAndTail(output, budget / 2)).trimEnd()}`
  if (how === 'stopped') {
    const hint = `Ask the user to raise the timeout, or to do it themselves.${printed}`
    return new ToolError('timeout', `${failure}: git or a hook was still running at the deadline`, hint, {output})
  }
  if (/failed to sign|failed to write commit object/.test(output)) {
    const hint = `Nothing can ask for a passphrase on a terminal here. Ask the user to unlock their key in its agent.${printed}`
    return new ToolError('failed', `${failure}: the commit could not be signed`, hint, {output})
  }
  const hint = `Mend what it reports, then call again. No tool skips a hook.${printed || ' It printed nothing.'}`
  return new ToolError('failed', `${failure}: git or one of its hooks refused`, hint, {output})
}

/** Returns the id of the change. Git's work stands even if this fails. */
async function journalWrite(
  {tool, steps, snapshot}: {tool: string; steps: GitStep[]; snapshot: Snapshot},
  {summary, diff}: Report,
  context: WriteContext,
): Promise<string | null> {
  try {
    const since = await snapshot.changesSince()
    const isKept = since instanceof ChangeSet
    if (!isKept) context.warn(`undo_change cannot take this back, as ${since}.`)
    const git = steps.map((step) => (isKept || step.action === 'branch' ? step : {...step, isFinalBecause: since}))
    const about = {tool, summary, conversation: context.conversation, git}
    return await recordMadeChange(isKept ? since : new ChangeSet(), about, diff, context)
  } catch (error) {
    context.warn(`undo_change cannot take this back, as it is not in the journal: ${toToolError(error).message}`)
    return null
  }
}
