// Questions for the language servers, as the tools ask them.

import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {daemonSettings, exchange} from './client.ts'
import type {CodeContext} from './context.ts'
import type {Operations} from './daemon/operations.ts'
import type {DaemonCaller, DaemonRequest, Finding, Start} from './languages/messages.ts'

/** A daemon may be missing, then outdated, then killed. */
const MAX_STARTS = 3

export type ResultOf<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]>>

type OperationArguments<Name extends keyof Operations> = Parameters<Operations[Name]>[1]

/** For a query, which warns if its answer may be incomplete. */
export async function query<Name extends keyof Operations>(
  operation: Name,
  path: Pick<NamedPath, 'real'>,
  args: OperationArguments<Name>,
  context: CodeContext,
): Promise<{result: ResultOf<Name>; isComplete: boolean}> {
  const {result, doubts, locked} = await callDaemon(operation, path, args, context)
  await warnOfGaps({doubts, locked}, context)
  return {result, isComplete: doubts.length === 0}
}

export async function warnOfGaps(
  {doubts, locked}: Omit<Finding<unknown>, 'result'>,
  context: Pick<CodeContext, 'unsaved' | 'warn'>,
): Promise<void> {
  for (const doubt of doubts) context.warn(`This may be incomplete: ${doubt}.`)
  for (const file of locked) await context.unsaved.warnOfUnseen(file)
}

export async function callDaemon<Name extends keyof Operations>(
  operation: Name,
  path: Pick<NamedPath, 'real'>,
  args: OperationArguments<Name>,
  context: CodeContext,
): Promise<Finding<ResultOf<Name>>> {
  const request = requestOf(operation, context, {path: path.real, unsaved: await context.unsaved.texts()}, args)
  for (let starts = 0; ; ) {
    const response = await exchange<ResultOf<Name>>(request, context)
    if (response && 'result' in response) return response
    if (response && 'error' in response) {
      const {code, message, hint, details} = response.error
      throw new ToolError(code, message, hint, details)
    }
    if (response && 'untrusted' in response) request.caller.trusted.push(await askForTrust(response.untrusted, context))
    else if (starts++ < MAX_STARTS) await (await import('./start-daemon.ts')).startDaemon(request.settings, context)
    else throw new ToolError('failed', 'The daemon of the language servers keeps ending', 'Tell the user.')
  }
}

/** What the daemon is running, or was until it was told to stop. This starts none. */
export async function callDaemonIfRunning(
  operation: 'status' | 'stop',
  context: CodeContext,
): Promise<ResultOf<'status'> | undefined> {
  const response = await exchange<ResultOf<'status'>>(requestOf(operation, context, {path: '/', unsaved: {}}), context)
  return response && 'result' in response ? response.result : undefined
}

function requestOf(
  operation: string,
  context: Pick<CodeContext, 'boundary' | 'config' | 'env'>,
  about: Pick<DaemonCaller, 'path' | 'unsaved'>,
  args: object = {},
): DaemonRequest {
  const {roots, workingDirectory} = context.boundary
  return {
    operation,
    args,
    settings: daemonSettings(context.config),
    caller: {...about, roots, workingDirectory, env: context.env, trusted: []},
  }
}

async function askForTrust(start: Start, context: Pick<CodeContext, 'confirmStep' | 'folders'>): Promise<Start> {
  const {server, root} = start
  const wasAsked = await context.confirmStep({
    title: `start ${server} in ${inline(root)}`,
    caution: "it runs the project's build code with all of your rights",
    preview: `If you allow this, ${server} starts in this project from now on without asking.\n`,
  })
  if (wasAsked) (await import('./languages/trust.ts')).rememberTrust(start, context.folders)
  return start
}
