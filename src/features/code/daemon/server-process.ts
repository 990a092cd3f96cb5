// The process of a language server. It leads a process group, which ends with it and with the daemon.
import {once} from 'node:events'
import type {Readable, Writable} from 'node:stream'
import {setTimeout as sleep} from 'node:timers/promises'
import type {Environment} from '../../../base/folders.ts'
import {kill} from '../../../base/process/liveness.ts'
import {startDetached} from '../../../base/process/run.ts'

/** The shell waits on a pipe from the daemon. However the daemon ends, that closes, and the whole group is killed. */
const GUARD_SCRIPT = '(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'

const STDERR_KEPT = 600

/** A child that has left the group can hold the pipes open, so the server's last output is awaited only this long. */
const LAST_OUTPUT_MS = 500

export interface ServerProcess {
  /** Undefined if it could not be started. */
  pid: number | undefined
  stdin: Writable
  stdout: Readable
  /** Says how it has ended, or why it could not be started. */
  ended: Promise<string>
  /** The end of what it has printed there. */
  stderr(): string
  kill(): void
}

export function startServerProcess(command: string[], cwd: string, env: Environment): ServerProcess {
  const subprocess = startDetached('/bin/sh', ['-c', GUARD_SCRIPT, 'sh', ...command], {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  })
  const {pid, stdin, stdout} = subprocess
  let stderr = ''
  subprocess.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT)
  })

  function killGroup(): void {
    if (pid !== undefined) kill(-pid)
  }

  async function waitForEnd(): Promise<string> {
    if (pid === undefined) return `it could not be started (${(await subprocess).originalMessage})`
    // execa's promise also waits for the pipes, which the guard and the server's children still hold.
    await once(subprocess, 'exit')
    killGroup()
    await Promise.race([subprocess, sleep(LAST_OUTPUT_MS, undefined, {ref: false})])
    return `it ended with ${subprocess.signalCode ?? `status ${subprocess.exitCode}`}`
  }

  return {
    pid,
    stdin,
    stdout,
    ended: waitForEnd(),
    stderr: () => stderr,
    kill() {
      killGroup()
      for (const stream of subprocess.stdio) stream.destroy()
    },
  }
}
