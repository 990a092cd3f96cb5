// The jobs that run in the background, as a resident of the daemon.
import {existsSync} from 'node:fs'
import {ToolError} from '../../../base/errors.ts'
import {handleOperation, type Resident} from '../../../services/daemon/resident.ts'
import {RESIDENT_NAME, START_JOB, STOP_JOBS} from './protocol.ts'
import {type RunningJob, runJob, type SandboxLaunch} from './run.ts'
import {outputFileOf, readJob, saveJob, thisRunner} from './store.ts'

const MAX_RUNNING = 8

export class ShellJobs implements Resident {
  readonly name = RESIDENT_NAME
  readonly #running = new Map<string, RunningJob & {endsAt: number}>()

  readonly handlers = [
    handleOperation(START_JOB, ({home, launch, minutes}, cancellation) =>
      this.#start(home, launch, minutes, cancellation),
    ),
    handleOperation(STOP_JOBS, async ({ids}) => {
      const jobs = ids.flatMap((id) => this.#running.get(id) ?? [])
      for (const job of jobs) job.stop('stop')
      await Promise.all(jobs.map(({ended}) => ended))
      return null
    }),
  ]

  processes(): number[] {
    return [...this.#running.values()].flatMap(({pid}) => pid ?? [])
  }

  retireIdle(): void {
    for (const job of this.#running.values()) if (Date.now() >= job.endsAt) job.stop('deadline')
  }

  isEmpty(): boolean {
    return this.#running.size === 0
  }

  end(): void {
    for (const job of this.#running.values()) job.stop('end of runner')
  }

  async #start(
    home: string,
    launch: SandboxLaunch,
    minutes: number,
    cancellation: AbortSignal,
  ): Promise<string | null> {
    const job = readJob(home)
    if (!job || existsSync(outputFileOf(job))) return null
    if (this.#running.size >= MAX_RUNNING) {
      const hint = 'Nothing was run. Wait for one or stop one, with shell_job.'
      throw new ToolError('not_ready', `${MAX_RUNNING} jobs are running already, which is the limit`, hint)
    }
    const running = runJob(saveJob({...job, runner: thisRunner()}), launch)
    this.#running.set(job.id, {...running, endsAt: Date.now() + minutes * 60_000})
    void running.ended.catch(() => {}).then(() => this.#running.delete(job.id))
    const refusal = await running.refusal
    // Nobody would learn its id.
    if (cancellation.aborted) running.stop('stop')
    cancellation.throwIfAborted()
    return refusal ?? null
  }
}
