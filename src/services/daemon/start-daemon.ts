// A call loads this file only when it finds no daemon.
import {once} from 'node:events'
import {rmSync} from 'node:fs'
import {connect} from 'node:net'
import {ToolError} from '../../base/errors.ts'
import {commandLineOf} from '../../base/installation.ts'
import {lock} from '../../base/process/lock.ts'
import {startDetached} from '../../base/process/run.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {clip} from '../../base/wording.ts'
import {daemonSocket} from './identity.ts'

type StartContext = Pick<Surroundings, 'env' | 'folders'> & {signal: AbortSignal}

/** Of several calls that find no daemon, the first starts it, and the others then find it. */
export async function startDaemon(build: string, context: StartContext): Promise<void> {
  const socket = daemonSocket(context)
  const release = await lock(`${socket}.lock`, context.signal)
  try {
    if (await isListening(socket)) return
    rmSync(socket, {force: true})
    await spawnDaemon(socket, build, context)
  } finally {
    release()
  }
}

/** Returns once the daemon has printed that it listens. Nothing of it then keeps this process from exiting. */
async function spawnDaemon(socket: string, build: string, {env, signal}: StartContext): Promise<void> {
  const daemon = startDetached(process.execPath, [...commandLineOf('daemon'), socket, build], {
    cwd: '/',
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  let stderr = ''
  daemon.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr += text
  })
  try {
    const ended = await Promise.race([once(daemon.stdout, 'data', {signal}).then(() => undefined), daemon])
    if (ended) {
      const reason = stderr.trim() || ended.originalMessage || ended.shortMessage || 'it ended at once'
      throw new ToolError('failed', `The daemon did not start: ${clip(reason, 600)}`, 'Tell the user.')
    }
  } catch (error) {
    // Once the lock is released, a daemon that is still starting would compete with the next one for the socket.
    if (daemon.pid !== undefined) daemon.kill('SIGKILL')
    signal.throwIfAborted()
    throw error
  } finally {
    daemon.stdout.destroy()
    daemon.stderr.destroy()
    daemon.unref()
  }
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path)
  try {
    await once(socket, 'connect')
    return true
  } catch {
    return false
  } finally {
    socket.destroy()
  }
}
