import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {rmSync} from 'node:fs'
import {connect} from 'node:net'
import {lock} from '../core/changes/lock.ts'
import {ToolError} from '../core/errors.ts'
import {wholeText} from '../core/process/records.ts'
import {clip} from '../core/wording.ts'
import {daemonScript, daemonSocket} from './client.ts'
import type {DaemonSettings} from './messages.ts'

/** Of several calls that find no daemon, the first starts it, and the others then find it. */
export async function startDaemon(settings: DaemonSettings, signal: AbortSignal): Promise<void> {
  const socket = daemonSocket()
  const release = await lock(signal, `${socket}.lock`)
  try {
    if (await isListening(socket)) return
    rmSync(socket, {force: true})
    const daemon = spawn(process.execPath, [daemonScript(), socket], {
      cwd: '/',
      env: {...process.env, GTOOLS_DAEMON_SETTINGS: JSON.stringify(settings)},
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    daemon.unref()
    const failure = await Promise.race([
      once(daemon.stdout, 'data').then(() => null),
      wholeText(daemon.stderr).catch(String),
    ])
    for (const stream of [daemon.stdout, daemon.stderr]) stream.destroy()
    if (failure !== null)
      throw new ToolError('failed', `The daemon did not start: ${clip(failure, 600)}`, 'Tell the user.')
  } finally {
    release()
  }
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path)
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}
