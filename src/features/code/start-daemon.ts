import {once} from 'node:events'
import {rmSync} from 'node:fs'
import {connect} from 'node:net'
import type {Readable} from 'node:stream'
import {ToolError} from '../../base/errors.ts'
import {commandLineOf} from '../../base/installation.ts'
import {lock} from '../../base/process/lock.ts'
import {wholeText} from '../../base/process/records.ts'
import {startDetached} from '../../base/process/run.ts'
import {clip} from '../../base/wording.ts'
import {daemonSocket} from './client.ts'
import type {CodeContext} from './context.ts'
import type {DaemonSettings} from './languages/messages.ts'

/** Of several calls that find no daemon, the first starts it, and the others then find it. */
export async function startDaemon(
  settings: DaemonSettings,
  context: Pick<CodeContext, 'env' | 'folders' | 'signal'>,
): Promise<void> {
  const socket = daemonSocket(context)
  const release = await lock(`${socket}.lock`, context.signal)
  try {
    if (await isListening(socket)) return
    rmSync(socket, {force: true})
    const daemon = startDetached(process.execPath, [...commandLineOf('daemon'), socket], {
      cwd: '/',
      env: {...context.env, GTOOLS_DAEMON_SETTINGS: JSON.stringify(settings)},
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    const [stdout, stderr] = [daemon.stdout as Readable, daemon.stderr as Readable]
    daemon.unref()
    const failure = await Promise.race([once(stdout, 'data').then(() => null), wholeText(stderr).catch(String)])
    for (const stream of [stdout, stderr]) stream.destroy()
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
