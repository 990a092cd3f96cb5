// What a later call does about a job: finding it, waiting for it and stopping it.
import {setTimeout as sleep} from 'node:timers/promises'
import {ToolError} from '../../../base/errors.ts'
import {isWithin} from '../../../base/paths.ts'
import type {Surroundings} from '../../../base/surroundings.ts'
import {quoteClipped} from '../../../base/wording.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import type {DaemonContext} from '../../../services/daemon/client.ts'
import {STOP_JOBS} from './protocol.ts'
import {type Job, KEPT_JOBS, readJob, readJobById, readJobs} from './store.ts'

type JobsContext = Pick<Surroundings, 'conversation' | 'folders'> & {boundary: Boundary}

const POLL_MS = 50

/** The jobs of the conversation, or without one, all in or around the working directory. The newest first. */
export function listReachableJobs({boundary, conversation, folders}: JobsContext): Job[] {
  const here = boundary.workingDirectory
  return readJobs(folders)
    .filter(({project}) => boundary.contains(project))
    .filter((job) =>
      conversation === null
        ? isWithin(here, job.project) || isWithin(job.project, here)
        : job.conversation === conversation,
    )
}

/** A chat reaches only its own jobs. */
export function findJob(id: string, {boundary, conversation, folders}: JobsContext): Job {
  const job = readJobById(id, folders)
  if (job && boundary.contains(job.project) && (conversation === null || job.conversation === conversation)) return job
  const hint = `Without an id, shell_job lists the jobs. The latest ${KEPT_JOBS.count} are kept, for ${KEPT_JOBS.days} days.`
  throw new ToolError('not_found', `There is no job ${quoteClipped(id)} here`, hint)
}

/** The job once it has ended, or as it is when the signal aborts. */
export async function waitForJob(job: Job, signal: AbortSignal): Promise<Job> {
  let latest = job
  while (!latest.ending && !signal.aborted) {
    await sleep(POLL_MS)
    latest = readJob(job.home) ?? latest
  }
  return latest
}

/** Returns those that were running in the background, as they are afterwards. */
export async function stopJobs(jobs: Job[], context: DaemonContext): Promise<Job[]> {
  const running = jobs.filter(({isBackground, ending}) => isBackground && !ending)
  if (running.length === 0) return []
  const {callDaemonIfRunning} = await import('../../../services/daemon/client.ts')
  await callDaemonIfRunning(STOP_JOBS, {ids: running.map(({id}) => id)}, context)
  const stopped = running.map((job) => readJob(job.home) ?? job)
  const survivor = stopped.find(({ending}) => !ending)
  if (!survivor) return stopped
  const message = `${survivor.id} is still running, in the daemon of another config or runtime folder`
  throw new ToolError('failed', message, `The user can end that daemon, which is process ${survivor.runner.pid}.`)
}
