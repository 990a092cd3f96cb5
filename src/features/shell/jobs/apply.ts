// Takes the changes that a job holds to the write path. Whatever happens there, the command does not run again.
import {isToolError, ToolError} from '../../../base/errors.ts'
import type {Surroundings} from '../../../base/surroundings.ts'
import {count, inline, listSome, quoteClipped} from '../../../base/wording.ts'
import {deniedBy, ruleAgainst} from '../../../services/access/rules.ts'
import type {ChangeAnswer} from '../../../services/changes/answer.ts'
import type {ChangeSet} from '../../../services/changes/change-set.ts'
import type {ChangeContext} from '../../../services/changes/context.ts'
import {outcomesOf} from '../../../services/changes/preview.ts'
import type {Proposal} from '../../../services/changes/proposal.ts'
import {pathsOf} from '../../../services/changes/steps.ts'
import type {Config} from '../../../services/config/config.ts'
import {planCapture} from '../overlay/capture.ts'
import {describeEnding} from './report.ts'
import {releaseJob} from './settle.ts'
import {type Job, readJobsWithWrites, saveJob} from './store.ts'

const SHOWN_DIFF_LINES = 200

export interface ApplyContext extends ChangeContext {
  config: Config
  propose(plan: () => Promise<Proposal>): Promise<ChangeAnswer>
}

/**
 * The job that this very call has run before it had to ask. A client repeats the call with the question's token, or as
 * Emacs does to bring a question up to date, under the same name.
 */
export function findHeldJob(
  {command, folder, tokens}: Pick<Job, 'command' | 'folder'> & {tokens: string[]},
  {conversation, env, folders}: Pick<Surroundings, 'conversation' | 'env' | 'folders'>,
): Job | undefined {
  const wasAsked = ({call, settlement}: Job): boolean =>
    settlement?.token !== undefined && (tokens.includes(settlement.token) || call === env.GTOOLS_CALL)
  return readJobsWithWrites(folders).find(
    (job) =>
      job.settlement?.isHeld &&
      wasAsked(job) &&
      job.command === command &&
      job.folder === folder &&
      job.conversation === conversation,
  )
}

export async function applyJob(job: Job, context: ApplyContext): Promise<{job: Job; change: ChangeAnswer}> {
  try {
    const change = await context.propose(() => proposeChanges(job, context))
    return {job: releaseJob(job, {changeId: change.record.change_id ?? undefined}), change}
  } catch (error) {
    if (isToolError(error, 'approval_required') && job.settlement) {
      saveJob({...job, settlement: {...job.settlement, token: String(error.details.token)}})
      throw error
    }
    throw error instanceof ToolError ? explainRefusal(job, error) : error
  }
}

async function proposeChanges(job: Job, context: ApplyContext): Promise<Proposal> {
  const changes = await planCapture(job, context)
  refuseIfDeniedToShell(changes, context)
  const names = [
    ...outcomesOf(changes.steps, context.boundary).map(({path}) => path),
    ...changes.buffers.map(({name}) => name),
  ]
  const distinct = [...new Set(names)].map(inline)
  const what = distinct.length > 3 ? count(distinct.length, 'path') : listSome(distinct)
  return {
    verb: [job.ending?.status === 0 ? 'apply' : `apply, though it ${describeEnding(job)},`, 'applied'],
    object: `the changes of \`${quoteClipped(job.command)}\` to ${what}`,
    changes,
    shownLines: SHOWN_DIFF_LINES,
  }
}

/** What a rule denies to run_shell_command, it must not get by way of shell_job. */
function refuseIfDeniedToShell({steps, buffers}: ChangeSet, {config, folders}: ApplyContext): void {
  const paths = [...steps.flatMap(pathsOf), ...buffers.flatMap(({path}) => path ?? [])]
  const act = {tool: {name: 'run_shell_command'}, effect: 'write', home: folders.home} as const
  const rule = ruleAgainst(
    config.permissions?.deny ?? [],
    act,
    paths.map((value) => ({kind: 'path', value})),
  )
  if (rule) throw deniedBy(rule)
}

/** The model must learn that the command has run, where its output is, and whether its changes can still be had. */
function explainRefusal(job: Job, {code, message, hint, details}: ToolError): ToolError {
  const isFinal = code === 'too_large' || details.conflicts !== undefined || details.rollback === 'partial'
  if (isFinal) releaseJob(job, {notes: [`Its changes were not applied: ${message}.`]})
  const retry = code === 'unsaved_buffer' ? ', and with action apply tries its changes again' : ''
  // A failure of the write path says by itself what stands.
  const verdict = details.rollback === undefined ? 'but nothing was changed: ' : 'and then: '
  return new ToolError(
    code,
    `The command ran (${describeEnding(job)}), ${verdict}${message}`,
    `${hint} shell_job with id ${job.id} has the output${retry}.`,
    {...details, job_id: job.id, exit_status: job.ending?.status},
  )
}
