// A call's side of the daemon's socket.
import {setTimeout as sleep} from 'node:timers/promises'
import type {Deadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {isRunning} from '../../base/process/liveness.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {exchange} from './exchange.ts'
import {currentBuild, daemonSocket} from './identity.ts'
import {
  type DaemonRequest,
  OUTDATED_BUILD,
  STOP,
  type StoppedDaemon,
  TOOL_ERROR,
  type ToolErrorData,
} from './messages.ts'
import type {Operation} from './resident.ts'

export type DaemonContext = Pick<Surroundings, 'env' | 'folders'> & Pick<Deadline, 'signal' | 'softDeadline'>

/** A daemon may be missing, then outdated, then killed. */
const MAX_STARTS = 3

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

/** Undefined if no daemon listens, or it has ended before its answer, or it has made way for one of this build. */
async function sendRequest<Params, Result>(
  {method}: Operation<Params, Result>,
  request: DaemonRequest,
  context: DaemonContext,
): Promise<{result: Result} | undefined> {
  context.signal.throwIfAborted()
  const response = await exchange(daemonSocket(context), method, request, context)
  context.signal.throwIfAborted()
  if (!response || response.error?.code === OUTDATED_BUILD) return undefined
  const {result, error} = response
  if (!error) return {result: result as Result}
  if (error.code !== TOOL_ERROR) throw new Error(error.message)
  const {code, hint, details}: ToolErrorData = error.data
  throw new ToolError(code, error.message, hint, details)
}
