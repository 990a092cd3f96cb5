// A call's side of the daemon's socket.
import {statSync} from 'node:fs'
import {connect} from 'node:net'
import {join} from 'node:path'
import {configFile, installationFolder} from '../core/settings/folders.ts'
import {runtimeFolder} from '../core/settings/scratch.ts'
import type {Context} from '../core/tool.ts'
import {shortHash} from '../core/wording.ts'
import type {DaemonRequest, DaemonResponse, DaemonSettings} from './messages.ts'

export const daemonScript = (): string => join(installationFolder(), 'dist/daemon.cjs')

/** Each config file has a daemon of its own. */
export const daemonSocket = (): string => join(runtimeFolder(), `lsp-${shortHash(configFile())}`)

export function daemonSettings({config}: Context): DaemonSettings {
  const {ino, ctimeMs} = statSync(daemonScript())
  return {build: `${daemonScript()} ${ino} ${ctimeMs}`, config: config.lsp}
}

/** Undefined when no daemon listens, or when it ends before it has answered. */
export function exchange<Result>(
  request: DaemonRequest,
  {signal, wrapUp}: Context,
): Promise<DaemonResponse<Result> | undefined> {
  signal.throwIfAborted()
  return new Promise((resolve) => {
    const socket = connect(daemonSocket()).setEncoding('utf8')
    let received = ''
    const hurry = (): void => void socket.write('\n')
    const close = (): void => void socket.destroy()
    socket.write(`${JSON.stringify(request)}\n`)
    if (wrapUp.aborted) hurry()
    wrapUp.addEventListener('abort', hurry)
    signal.addEventListener('abort', close)
    socket.on('data', (chunk: string) => {
      received += chunk
      if (!chunk.endsWith('\n')) return
      wrapUp.removeEventListener('abort', hurry)
      signal.removeEventListener('abort', close)
      resolve(JSON.parse(received))
    })
    socket.on('error', close).on('close', () => resolve(undefined))
  })
}
