// `startJob` plans a sandbox, lays an overlay over the project, and runs the command, in the call or in the daemon.
// settle.ts then decides what becomes of its writes, apply.ts takes captured ones to the write path, and report.ts words
// the answer.
import {existsSync} from 'node:fs'
import {ToolError} from '../../../base/errors.ts'
import type {AdmittedPath} from '../../../base/paths.ts'
import {findProgram, missingProgram} from '../../../base/process/programs.ts'
import {inStateFolder} from '../../../base/state-folder.ts'
import {clip} from '../../../base/wording.ts'
import {discard} from '../../../services/changes/disk.ts'
import type {ShellContext} from '../context.ts'
import {describeObstacle, prepareOverlay} from '../overlay/mount.ts'
import {noteNames} from '../overlay/names-before.ts'
import {cacheOf, dropOutdated, layerOf, openOutputs} from '../overlay/outputs.ts'
import {planSandbox, type Sandbox} from '../sandbox/sandbox.ts'
import {START_JOB} from './protocol.ts'
import {runJob, type SandboxLaunch} from './run.ts'
import {settleEarlierJobs, withShellLock} from './settle.ts'
import {createJob, type Job, type JobRequest, readJob, shellFolder, type Writes} from './store.ts'

const DEFAULT_JOB_MINUTES = 30

export interface CommandToRun {
  command: string
  folder: AdmittedPath
  project: string
  isBackground: boolean
  writes: Writes
  /** Why there can be no overlay. */
  obstacle?: string
}

type JobContext = ShellContext & {conversation: string | null}

export const jobMinutesOf = ({config}: Pick<ShellContext, 'config'>): number =>
  config.shell?.job_minutes ?? DEFAULT_JOB_MINUTES

/** Returns when the command has ended, or in the background, when it has started. */
export async function startJob(toRun: CommandToRun, context: JobContext): Promise<Job> {
  const {command, folder, project, isBackground, writes, obstacle} = toRun
  const {conversation, env, folders} = context
  const outputs =
    conversation === null
      ? undefined
      : inStateFolder(shellFolder(folders), () => openOutputs(shellFolder(folders), conversation, project))
  const sandbox = await planSandbox(
    {
      folder,
      project,
      command,
      isGuarded: writes === 'direct',
      guardsGit: writes === 'direct' || writes === 'captured',
      cache: outputs && cacheOf(outputs),
    },
    context,
  )
  if (outputs !== undefined && writes === 'discarded') {
    await settleEarlierJobs(outputs, context)
    await withShellLock(context, () =>
      dropOutdated(outputs, {project, mountPoints: sandbox.mountPoints}, context.signal),
    )
  }

  const request: JobRequest = {
    command,
    folder: folder.real,
    project,
    conversation,
    call: env.GTOOLS_CALL ?? null,
    isBackground,
    writes,
    obstacle,
    outputs,
    facts: sandbox.facts,
  }
  let attempt = await attemptJob(request, sandbox, context)
  // To try the overlay is quicker than to probe for it, and nothing has run if that fails.
  if ('refusal' in attempt && writes === 'discarded')
    attempt = await attemptJob(
      {...request, writes: 'refused', obstacle: describeObstacle(attempt.refusal)},
      sandbox,
      context,
    )
  if (!('refusal' in attempt)) return attempt
  const hint = 'Nothing was run. Ask the user to let bubblewrap use user namespaces.'
  throw new ToolError('missing_dependency', `The sandbox cannot start: ${clip(attempt.refusal, 300)}`, hint)
}

async function attemptJob(
  request: JobRequest,
  sandbox: Sandbox,
  context: JobContext,
): Promise<Job | {refusal: string}> {
  const bubblewrap = findProgram('bubblewrap', context.env)
  if (bubblewrap === undefined) throw missingProgram('bubblewrap')
  context.softDeadline.throwIfAborted()
  const job = createJob(request, context.folders)
  if (job.writes === 'captured') await noteNames(job.project, job.home, context.softDeadline)
  const launch = {
    bubblewrap,
    args: sandbox.argsAround(mountProject(job)),
    shell: existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh',
  }
  const refusal = await (job.isBackground ? runInDaemon : runInCall)(job, launch, context)
  if (refusal === undefined) return readJob(job.home) ?? job
  discard(job.home)
  return {refusal}
}

/** A command whose changes are captured sees no earlier outputs, or it would not write them to the project. */
function mountProject({project, writes, outputs, home}: Job): string[] {
  if (writes === 'direct') return ['--bind', project, project]
  if (writes === 'refused') return ['--ro-bind', project, project]
  return prepareOverlay(project, writes === 'discarded' && outputs !== undefined ? [layerOf(outputs)] : [], home)
}

async function runInCall(
  job: Job,
  launch: SandboxLaunch,
  {signal, softDeadline}: JobContext,
): Promise<string | undefined> {
  const running = runJob(job, launch)
  softDeadline.addEventListener('abort', () => running.stop(signal.aborted ? 'stop' : 'deadline'))
  const [refusal] = await Promise.all([running.refusal, running.ended])
  if (refusal !== undefined) softDeadline.throwIfAborted()
  return refusal
}

async function runInDaemon({home}: Job, launch: SandboxLaunch, context: JobContext): Promise<string | undefined> {
  const {callDaemon} = await import('../../../services/daemon/client.ts')
  try {
    return (await callDaemon(START_JOB, {home, launch, minutes: jobMinutesOf(context)}, context)) ?? undefined
  } catch (error) {
    if (readJob(home)?.runner.pid === process.pid) discard(home)
    throw error
  }
}
