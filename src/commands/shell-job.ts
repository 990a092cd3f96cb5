import type {Answer, Pageable} from '../base/answer.ts'
import {choice, offset, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {localTime} from '../base/time.ts'
import {quoteClipped} from '../base/wording.ts'
import {isShellEnabled, refuseIfShellIsOff} from '../features/shell/enabled.ts'
import {findJob, listReachableJobs, stopJobs, waitForJob} from '../features/shell/jobs/control.ts'
import {describeEnding, reportJob, reportPage} from '../features/shell/jobs/report.ts'
import {settleJob} from '../features/shell/jobs/settle.ts'
import type {Job} from '../features/shell/jobs/store.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import {describeScope} from '../services/changes/history.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'

const PAGE_SIZE = 20

export default defineTool({
  name: 'shell_job',
  description: 'Follow a command of run_shell_command: page its output, wait, stop it, or apply its writes.',
  category: 'shell',
  tags: ['shell'],
  effect: 'execute',
  // It starts nothing. To apply is a write, which has a decision of its own.
  permissionDefaults: {normal: 'allow', plan: 'allow', apply: 'allow'},
  needsOneOf: ['bubblewrap'],
  isEnabled: isShellEnabled,
  timeout: LONG_TIMEOUT,
  parameters: {
    id: text('From run_shell_command'),
    action: choice('Default read', ['read', 'list', 'wait', 'stop', 'apply'], {
      default: 'read',
    }),
    offset: offset(),
  },
  examples: [{title: 'List the jobs', argv: []}],

  async prepare({id, action, offset}, context) {
    refuseIfShellIsOff(context.config)
    if (action === 'list' || (action === 'read' && id === undefined))
      return {title: 'list the jobs', preview: '', run: async () => listJobs(offset, context)}
    if (id === undefined)
      throw new ToolError(
        'invalid_input',
        `To ${action} a job, its id is needed`,
        'Pass id. Action list shows the ids.',
      )
    const job = findJob(id, context)
    context.refuseIfDenied({kind: 'path', value: job.project})
    const actions = {read: readJob, wait: waitFor, stop, apply}
    return {
      title: `${action} ${job.id}, ${quoteClipped(job.command)}`,
      preview: '',
      leadsToChange: action === 'apply',
      run: () => actions[action](job, context, offset),
    }
  },
})

function listJobs(offset: number, context: Context): Pageable {
  // What still runs must not be lost behind pages of short commands.
  const jobs = listReachableJobs(context).sort(
    (a, b) => Number(a.ending !== undefined) - Number(b.ending !== undefined),
  )
  return pageable(pageOf(jobs, offset, PAGE_SIZE), (page) => {
    const items = page.items.map((job) => ({
      id: job.id,
      command: quoteClipped(job.command),
      path: context.boundary.show(job.folder),
      background: job.isBackground,
      running: !job.ending,
      state: describeEnding(job) + (mayHoldChanges(job) ? ', not applied' : ''),
      exit_status: job.ending?.status ?? null,
      started: localTime(new Date(job.startedAt)),
      seconds: Math.max(0, Math.round(((job.ending?.time ?? Date.now()) - job.startedAt) / 1000)),
    }))
    return {
      summary: describePage(page, 'job', 'jobs', describeScope(context.conversation)),
      data: {jobs: items, total: jobs.length},
      content: items.map(({id, state, seconds, command}) => `${id} ${state}, ${seconds} s: ${command}\n`).join(''),
    }
  })
}

const mayHoldChanges = ({writes, ending, settlement}: Job): boolean =>
  settlement?.isHeld ?? (writes === 'captured' && ending?.cause === 'exit')

async function readJob(job: Job, context: Context, offset: number): Promise<Pageable> {
  return reportPage(await settleJob(job, context), offset, context)
}

async function waitFor(job: Job, context: Context, offset: number): Promise<Pageable> {
  const waited = await waitForJob(job, context.softDeadline)
  if (!waited.ending) context.warn('The wait has reached the deadline of a call. The job goes on, so wait again.')
  const settled = context.softDeadline.aborted ? waited : await settleJob(waited, context)
  return offset > 0 ? reportPage(settled, offset, context) : reportJob(settled, context)
}

async function stop(job: Job, context: Context): Promise<Pageable> {
  if (!job.ending && !job.isBackground)
    throw new ToolError(
      'failed',
      `${job.id} runs within another call`,
      'It ends with that call, at its deadline at the latest.',
    )
  if (job.ending) context.warn('It had ended already.')
  const [stopped = job] = await stopJobs([job], context)
  return reportJob(await settleJob(stopped, context), context)
}

async function apply(job: Job, context: Context): Promise<Answer | Pageable> {
  if (!job.ending) throw new ToolError('not_ready', `${job.id} is still running`, 'Wait for it first.')
  const settled = await settleJob(job, context)
  if (!settled.settlement?.isHeld) throw nothingToApply(settled)
  const applied = await (await import('../features/shell/jobs/apply.ts')).applyJob(settled, context)
  return reportJob(applied.job, context, applied.change)
}

function nothingToApply({id, writes, settlement}: Job): ToolError {
  if (settlement?.changeId)
    return new ToolError(
      'conflict',
      `The changes of ${id} are made already, as change ${settlement.changeId}`,
      'Go on from there.',
    )
  const hint = writes === 'captured' ? 'Action read tells how it went.' : 'Run the command again, with writable.'
  return new ToolError('not_found', `${id} holds no changes`, hint)
}
