// The daemon: it keeps servers warm between calls. Its argument is its socket.
import {setMaxListeners} from 'node:events'
import {rmSync, statSync} from 'node:fs'
import {createServer, type Socket} from 'node:net'
import {ToolError, toToolError} from '../../base/errors.ts'
import {foldersOf} from '../../base/folders.ts'
import {shownFrom} from '../../base/paths.ts'
import {type Operations, operations} from '../../features/code/daemon/operations.ts'
import {Pool, Untrusted} from '../../features/code/daemon/pool.ts'
import {Router} from '../../features/code/daemon/router.ts'
import type {DaemonRequest, DaemonResponse, DaemonSettings} from '../../features/code/languages/messages.ts'
import {configuredServers} from '../../features/code/languages/projects.ts'

const DEFAULTS = {idle_minutes: 10, max_servers: 6}

const [socketPath = '', settingsJson = ''] = [process.argv.at(-1), process.env.GTOOLS_DAEMON_SETTINGS]
const {config}: DaemonSettings = JSON.parse(settingsJson)
const {idle_minutes, max_servers} = {...DEFAULTS, ...config}
const idleMs = idle_minutes * 60_000
const folders = foldersOf(process.env)
const pool = new Pool(max_servers, folders)
let specs: ReturnType<typeof configuredServers> | undefined
let [openCalls, lastCall, socketInode] = [0, Date.now(), 0]

/** A successor may have taken the socket's name already. */
const ownsSocket = (): boolean => statSync(socketPath, {throwIfNoEntry: false})?.ino === socketInode

function releaseSocket(): void {
  if (ownsSocket()) rmSync(socketPath)
}

/** Each server's guard sees to the rest: see connection.ts. */
function exit(): never {
  releaseSocket()
  pool.retire(Number.POSITIVE_INFINITY)
  process.exit(0)
}

async function respond(
  {operation, args, caller}: DaemonRequest,
  signal: AbortSignal,
): Promise<DaemonResponse<unknown>> {
  try {
    specs ??= configuredServers(config, folders.home)
    const call = {signal, doubts: new Set<string>(), name: (path: string) => shownFrom(caller.workingDirectory, path)}
    const router = new Router(pool, specs, caller, call)
    const result = await operations[operation as keyof Operations](router, args as never)
    return {result, doubts: [...call.doubts], locked: [...router.locked]}
  } catch (error) {
    if (error instanceof Untrusted) return {untrusted: error.start}
    const {code, message, hint, details} = toToolError(error)
    return {error: {code, message, hint, details}}
  }
}

async function serve(socket: Socket, request: DaemonRequest, signal: AbortSignal): Promise<void> {
  const send = (response: DaemonResponse<unknown>, then?: () => void): void =>
    void socket.end(`${JSON.stringify(response)}\n`, then)
  if (request.operation === 'stop') {
    releaseSocket()
    const result = {pid: process.pid, servers: pool.status()}
    return send({result, doubts: [], locked: []}, exit)
  }
  if (request.operation !== 'status' && JSON.stringify(request.settings) !== settingsJson) {
    // It finishes what it is doing for others, and then ends as any daemon without a socket does.
    releaseSocket()
    return send({isOutdated: true}, exitIfUnwanted)
  }
  openCalls++
  const response = await respond(request, signal)
  openCalls--
  if (request.operation !== 'status') lastCall = Date.now()
  send(response, exitIfUnwanted)
}

function exitIfUnwanted(): void {
  if (openCalls === 0 && (!ownsSocket() || Date.now() - lastCall >= idleMs)) exit()
}

createServer((socket) => {
  const softDeadline = new AbortController()
  const abort = (): void =>
    softDeadline.abort(
      new ToolError(
        'not_ready',
        'The language server was not ready in time',
        'It goes on working, so try again shortly.',
      ),
    )
  setMaxListeners(0, softDeadline.signal)
  socket.on('close', abort).on('error', abort).setEncoding('utf8')
  let received: string | undefined = ''
  socket.on('data', (chunk: string) => {
    if (received === undefined) return abort()
    received += chunk
    if (!chunk.includes('\n')) return
    if (!received.endsWith('}\n')) abort()
    void serve(socket, JSON.parse(received), softDeadline.signal)
    received = undefined
  })
}).listen(socketPath, () => {
  socketInode = statSync(socketPath).ino
  process.stdout.end('ready')
})

setInterval(
  () => {
    exitIfUnwanted()
    if (openCalls === 0) pool.retire(Date.now() - idleMs)
  },
  Math.min(idleMs / 4, 5000),
)
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, exit)
// A write to a server that has just crashed fails inside the protocol's library, where nothing can catch it.
process.on('unhandledRejection', () => {})
