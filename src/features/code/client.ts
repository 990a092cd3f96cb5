// A call's side of the daemon's socket.
import {statSync} from 'node:fs'
import {connect} from 'node:net'
import {join} from 'node:path'
import {commandLineOf} from '../../base/installation.ts'
import {runtimeFolder} from '../../base/scratch.ts'
import {shortHash} from '../../base/wording.ts'
import type {Config} from '../../services/config/config-schema.ts'
import type {CodeContext} from './context.ts'
import type {DaemonRequest, DaemonResponse, DaemonSettings} from './languages/messages.ts'

/** Each config file has a daemon of its own. */
export const daemonSocket = ({env, folders}: Pick<CodeContext, 'env' | 'folders'>): string =>
  join(runtimeFolder(env), `lsp-${shortHash(folders.configFile)}`)

export function daemonSettings(config: Config): DaemonSettings {
  const script = commandLineOf('daemon').at(-1) as string
  const {ino, ctimeMs} = statSync(script)
  return {build: `${script} ${ino} ${ctimeMs}`, config: config.lsp}
}

/** Undefined when no daemon listens, or when it ends before it has answered. */
export function exchange<Result>(
  request: DaemonRequest,
  context: Pick<CodeContext, 'env' | 'folders' | 'signal' | 'softDeadline'>,
): Promise<DaemonResponse<Result> | undefined> {
  const {signal, softDeadline} = context
  signal.throwIfAborted()
  return new Promise((resolve) => {
    const socket = connect(daemonSocket(context)).setEncoding('utf8')
    let received = ''
    const hurry = (): void => void socket.write('\n')
    const close = (): void => void socket.destroy()
    socket.write(`${JSON.stringify(request)}\n`)
    if (softDeadline.aborted) hurry()
    softDeadline.addEventListener('abort', hurry)
    signal.addEventListener('abort', close)
    socket.on('data', (chunk: string) => {
      received += chunk
      if (!chunk.endsWith('\n')) return
      softDeadline.removeEventListener('abort', hurry)
      signal.removeEventListener('abort', close)
      resolve(JSON.parse(received))
    })
    socket.on('error', close).on('close', () => resolve(undefined))
  })
}
