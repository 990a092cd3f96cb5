// Runs a job's command in bubblewrap, keeps its output, and notes how it has ended.
import {toToolError} from '../../../base/errors.ts'
import {kill} from '../../../base/process/liveness.ts'
import {startDetached} from '../../../base/process/run.ts'
import {OutputWriter} from './output.ts'
import {type Ending, type Job, saveJob} from './store.ts'

/**
 * bubblewrap exits with 1 when it cannot start, as a command may, so the first byte of output says that it has. Output
 * goes through a pipe, as a socket cannot be opened as /dev/stdout. `cat` is the first process, and outlives the kill.
 * It writes to descriptor 3, which ends with it. bubblewrap itself ends only once the overlay's whole disk is synced.
 */
const SUPERVISOR_SCRIPT = `PATH=/usr/bin:/bin:$PATH mkfifo /dev/output && printf + >&3 || exit
(exec 3>/dev/output; "$0" -c "$1" >&3 2>&3 3>&- </dev/null; echo "status $?" >&2; kill -s KILL -- -1) &
PATH=/usr/bin:/bin:$PATH
exec cat /dev/output >&3 3>&-`

/** As a shell reports SIGKILL. */
const KILLED_STATUS = 137

const MAX_STDERR_LENGTH = 4096

/** How a job's sandbox is started. It travels to the daemon as JSON. */
export interface SandboxLaunch {
  bubblewrap: string
  args: string[]
  shell: string
}

export interface RunningJob {
  pid: number | undefined
  /** Undefined once the command runs. Otherwise it is why the sandbox has not started. */
  refusal: Promise<string | undefined>
  ended: Promise<void>
  /** Its ending is on record when this returns. */
  stop(cause: Ending['cause']): void
}

/** When the command ends, so does all that it has started. bubblewrap also ends it if this process dies. */
export function runJob(job: Job, {bubblewrap, args, shell}: SandboxLaunch): RunningJob {
  const output = new OutputWriter(job)
  const subprocess = startDetached(
    bubblewrap,
    [...args, '--', '/bin/sh', '-c', SUPERVISOR_SCRIPT, shell, job.command],
    {
      cwd: '/',
      // Its first process stays in the sandbox, where its environment could be read.
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    },
  )
  let stderr = ''
  let hasStarted = false
  let hasEnded = false
  let failure: unknown

  const finish = (cause: Ending['cause'], status: number | null): void => {
    if (hasEnded) return
    hasEnded = true
    if (subprocess.pid !== undefined && subprocess.exitCode === null) kill(-subprocess.pid)
    try {
      output.close()
      saveJob({...job, ending: {cause, status, time: Date.now(), length: output.length}})
    } catch (error) {
      failure ??= error
    }
  }

  const started = new Promise<undefined>((resolve) => {
    subprocess.stdio[3].setEncoding('utf8').on('data', (text: string) => {
      try {
        if (!hasEnded) output.write(hasStarted ? text : text.slice(1))
      } catch (error) {
        failure = error
        finish('stop', null)
      }
      hasStarted = true
      resolve(undefined)
    })
  })
  let status = KILLED_STATUS
  const statusReported = new Promise<void>((resolve) => {
    subprocess.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR_LENGTH)
      const reported = /^status (\d+)\n/m.exec(stderr)?.[1]
      if (reported === undefined) return
      status = Number(reported)
      resolve()
    })
  })
  const outputEnd = new Promise((resolve) => subprocess.stdio[3].on('close', resolve))
  // On a busy machine these come at once, so which is first says nothing of the status.
  const exited = Promise.all([outputEnd, Promise.race([statusReported, subprocess])]).then(() => {
    finish('exit', status)
    return stderr.trim() || 'it ended at once'
  })
  return {
    pid: subprocess.pid,
    refusal: Promise.race([started, exited]),
    ended: exited.then(() => {
      if (failure) throw toToolError(failure)
    }),
    stop: (cause) => finish(cause, null),
  }
}
