import type {Answer, Pageable} from '../base/answer.ts'
import {flag, path, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {holdsHome} from '../base/paths.ts'
import {findProgram, missingProgram} from '../base/process/programs.ts'
import {count, indented, inline, quoteClipped} from '../base/wording.ts'
import {findDestructiveCommand, simpleCommands} from '../features/shell/command.ts'
import {isShellEnabled, refuseIfShellIsOff} from '../features/shell/enabled.ts'
import {reportJob} from '../features/shell/jobs/report.ts'
import {settleJob} from '../features/shell/jobs/settle.ts'
import {type CommandToRun, jobMinutesOf, startJob} from '../features/shell/jobs/start.ts'
import {type Job, shellFolder} from '../features/shell/jobs/store.ts'
import {findOverlayObstacle, findPlainObstacle} from '../features/shell/overlay/mount.ts'
import {projectOf} from '../features/shell/sandbox/sandbox.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Action, Context} from '../pipeline/tool.ts'
import {staleApproval} from '../services/access/approval.ts'
import {refuseIfProtected} from '../services/changes/preflight.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'

export default defineTool({
  name: 'run_shell_command',
  description:
    "Run bash in a sandbox, to build or test. It has the project and the user's toolchain, but no network. Writes " +
    'are discarded unless writable; git-ignored outputs stay for later commands. Long output is cut for you.',
  category: 'shell',
  tags: ['shell'],
  effect: 'execute',
  // The sandbox lets it do no more than a read. What it changes is a write, which has a decision of its own.
  permissionDefaults: {normal: 'allow', plan: 'ask', apply: 'allow'},
  needsOneOf: ['bubblewrap'],
  isEnabled: isShellEnabled,
  timeout: LONG_TIMEOUT,
  parameters: {
    command: text('The command line', {required: true}),
    path: path('The folder to run in', {default: '.', expects: 'folder'}),
    writable: flag('Keep its changes; not for builds or tests'),
    background: flag('If it may take over two minutes'),
  },
  subjects: ({command}) => [{kind: 'command', value: command}],
  examples: [
    {title: 'Count the lines of the sources', argv: ['wc -l src/*']},
    {title: 'Make a change that can be undone', argv: ['sed -i s/Demo/Greeter/ README.md', '--writable']},
  ],

  async prepare({command, path: folder, writable, background}, context) {
    refuseIfShellIsOff(context.config)
    if (!findProgram('bubblewrap', context.env)) throw missingProgram('bubblewrap')
    const project = projectOf(folder, context.boundary)
    for (const value of [folder.real, project]) context.refuseIfDenied({kind: 'path', value})
    for (const words of simpleCommands(command)) context.refuseIfDenied({kind: 'command', value: words.join(' ')})

    const toRun = {command, folder, project, isBackground: background}
    const obstacle = holdsHome(project, context.folders)
      ? 'the whole home folder gets no overlay'
      : findPlainObstacle(project, shellFolder(context.folders))
    if (!writable) return runAction({...toRun, writes: obstacle ? 'refused' : 'discarded', obstacle}, context)

    if (holdsHome(project, context.folders))
      throw new ToolError('denied', 'The whole home folder is never writable', "Pass a project's folder as path.")
    refuseIfProtected(project, context.boundary)
    const foundObstacle = obstacle ?? (await findOverlayObstacle(project, shellFolder(context.folders), context))
    if (foundObstacle === undefined) return captureAction({...toRun, writes: 'captured'}, context)
    refuseIfDestructive(command, foundObstacle)
    return directAction({...toRun, writes: 'direct', obstacle: foundObstacle}, context)
  },
})

const describeSandbox = ({folder, command}: CommandToRun, access: string): string =>
  `In ${inline(folder.real)}, without the network or secrets. ${access}.\n\n${indented(command)}`

const runAction = (toRun: CommandToRun, context: Context): Action => ({
  title: `run ${quoteClipped(toRun.command)}`,
  preview: describeSandbox(toRun, 'It can change nothing'),
  run: async () => answerFor(await runCommand(toRun, context), context),
})

const directAction = (toRun: CommandToRun, context: Context): Action => ({
  title: `run ${quoteClipped(toRun.command)} with write access`,
  preview: describeSandbox(
    toRun,
    `It can change any file in ${inline(toRun.project)}, and that cannot be undone, as ${toRun.obstacle}`,
  ),
  permissionDefaults: {},
  run: async () => answerFor(await runCommand(toRun, context), context),
})

const captureAction = (toRun: CommandToRun, context: Context): Action => ({
  title: `run ${quoteClipped(toRun.command)}`,
  preview: describeSandbox(toRun, 'It runs on a copy, and what it changes there is a change of its own'),
  leadsToChange: true,
  async run() {
    const {applyJob, findHeldJob} = await import('../features/shell/jobs/apply.ts')
    const {token, stepTokens} = context.approval
    const tokens = token === undefined ? stepTokens : [token]
    const held = findHeldJob({command: toRun.command, folder: toRun.folder.real, tokens}, context)
    if (!held && token !== undefined) throw staleApproval('no run of this command waits for it')
    const job = held ?? (await runCommand(toRun, context))
    if (job.isBackground || !job.settlement?.isHeld) return answerFor(job, context)
    const applied = await applyJob(job, context)
    return reportJob(applied.job, context, applied.change)
  },
})

async function runCommand(toRun: CommandToRun, context: Context): Promise<Job> {
  await context.unsaved.warnOfUnseen(toRun.project)
  const job = await startJob(toRun, context)
  // Past the soft deadline there is only time for the output. A later call settles the job.
  return job.isBackground || context.softDeadline.aborted ? job : settleJob(job, context)
}

function answerFor(job: Job, context: Context): Answer | Pageable {
  if (!job.isBackground) return reportJob(job, context)
  const minutes = jobMinutesOf(context)
  const afterwards = job.writes === 'captured' ? ' Its changes are made only with action apply.' : ''
  return {
    summary: `started as ${job.id}, for at most ${count(minutes, 'minute')}: ${quoteClipped(job.command)}`,
    data: {job_id: job.id, running: true, overlay: job.obstacle === undefined, limit_minutes: minutes},
    content: `shell_job reads it, waits for it or stops it.${afterwards}`,
    warnings: job.obstacle === undefined ? [] : [`It has no overlay, as ${job.obstacle}.`],
  }
}

/** Without an overlay, nothing could bring back what it removes. */
function refuseIfDestructive(command: string, obstacle: string): void {
  const destructive = findDestructiveCommand(command)
  if (destructive === undefined) return
  const hint =
    'Call move_to_trash, move_file, write_file or edit_file, which can be undone. For anything else, ask the user.'
  throw new ToolError('denied', `${quoteClipped(destructive)} could destroy work for good, as ${obstacle}`, hint)
}
