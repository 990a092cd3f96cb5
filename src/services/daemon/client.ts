// A call's side of the daemon's socket.
import {connect} from 'node:net'
import {setTimeout as sleep} from 'node:timers/promises'
import {CancellationTokenSource, ErrorCodes, ResponseError} from 'vscode-jsonrpc/node'
import type {Deadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {isRunning} from '../../base/process/liveness.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {currentBuild, daemonSocket} from './identity.ts'
import {connectionOver, type DaemonRequest, decodeError, OUTDATED_BUILD, STOP, type StoppedDaemon} from './protocol.ts'
import type {Operation} from './resident.ts'

export type DaemonContext = Pick<Surroundings, 'env' | 'folders'> & Pick<Deadline, 'signal' | 'softDeadline'>

/** A daemon may be missing, then outdated, then killed. */
const MAX_STARTS = 3

/** No daemon listens, or it ended before it had answered, or it has made way for one of this build. */
const NO_DAEMON: number[] = [ErrorCodes.MessageWriteError, ErrorCodes.PendingResponseRejected, OUTDATED_BUILD]

/**
 * Starts the daemon if need be. If that ends before it has answered, the operation is run again in a new one, so it must
 * be safe to repeat. Past the soft deadline, a new daemon could do nothing in time, and none is started.
 */
export async function callDaemon<Params, Result>(
  operation: Operation<Params, Result>,
  params: NoInfer<Params>,
  context: DaemonContext,
): Promise<Result> {
  const build = currentBuild()
  for (let starts = 0; ; starts++) {
    const answer = await sendRequest(operation, {build, params}, context)
    if (answer) return answer.result
    if (starts === MAX_STARTS) throw new ToolError('failed', 'The daemon keeps ending', 'Tell the user.')
    context.softDeadline.throwIfAborted()
    const {startDaemon} = await import('./start-daemon.ts')
    await startDaemon(build, context)
  }
}

/** Asks whichever daemon is running, even one of another build. Undefined if there is none. */
export async function callDaemonIfRunning<Params, Result>(
  operation: Operation<Params, Result>,
  params: NoInfer<Params>,
  context: DaemonContext,
): Promise<Result | undefined> {
  const answer = await sendRequest(operation, {build: null, params}, context)
  return answer?.result
}

/** Returns once the daemon and all that it ran have ended. Undefined if there was none. */
export async function stopDaemon(context: DaemonContext): Promise<StoppedDaemon | undefined> {
  const daemon = await callDaemonIfRunning(STOP, null, context)
  if (!daemon) return undefined
  const pids = [daemon.pid, ...Object.values(daemon.processes).flat()]
  while (pids.some((pid) => isRunning(pid))) await sleep(10, undefined, {signal: context.signal})
  return daemon
}

/** Undefined if no daemon has answered. */
async function sendRequest<Params, Result>(
  {method}: Operation<Params, Result>,
  request: DaemonRequest,
  context: DaemonContext,
): Promise<{result: Result} | undefined> {
  const {signal, softDeadline} = context
  signal.throwIfAborted()
  const connection = connectionOver(connect(daemonSocket(context)))
  const cancellation = new CancellationTokenSource()
  const hurry = (): void => cancellation.cancel()
  const hangUp = (): void => connection.dispose()
  if (softDeadline.aborted) hurry()
  softDeadline.addEventListener('abort', hurry)
  signal.addEventListener('abort', hangUp)
  try {
    connection.listen()
    return {result: await connection.sendRequest<Result>(method, request, cancellation.token)}
  } catch (error) {
    signal.throwIfAborted()
    if (!(error instanceof ResponseError)) throw error
    if (NO_DAEMON.includes(error.code)) return undefined
    throw decodeError(error) ?? error
  } finally {
    softDeadline.removeEventListener('abort', hurry)
    signal.removeEventListener('abort', hangUp)
    hangUp()
  }
}
