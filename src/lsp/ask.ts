// Questions for the language servers, as the tools ask them.
import type {NamedPath} from '../core/confine/boundary.ts'
import {ToolError} from '../core/errors.ts'
import type {Context} from '../core/tool.ts'
import {inline} from '../core/wording.ts'
import {daemonSettings, exchange} from './client.ts'
import type {Operations} from './daemon/operations.ts'
import type {Caller, DaemonRequest, Outcome, Start} from './messages.ts'

/** A daemon may be missing, then outdated, then killed. */
const MAX_STARTS = 3

export type ResultOf<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]>>

type ArgumentsOf<Name extends keyof Operations> = Parameters<Operations[Name]>[1]

/** For a query, which warns if its answer may be incomplete. */
export async function query<Name extends keyof Operations>(
  operation: Name,
  path: Pick<NamedPath, 'real'>,
  args: ArgumentsOf<Name>,
  context: Context,
): Promise<{result: ResultOf<Name>; isComplete: boolean}> {
  const {result, doubts, locked} = await ask(operation, path, args, context)
  await warnOfGaps({doubts, locked}, context)
  return {result, isComplete: doubts.length === 0}
}

export async function warnOfGaps({doubts, locked}: Omit<Outcome<unknown>, 'result'>, context: Context): Promise<void> {
  for (const doubt of doubts) context.warn(`This may be incomplete: ${doubt}.`)
  for (const file of locked) await context.unsaved.warnOfUnseen(file)
}

export async function ask<Name extends keyof Operations>(
  operation: Name,
  path: Pick<NamedPath, 'real'>,
  args: ArgumentsOf<Name>,
  context: Context,
): Promise<Outcome<ResultOf<Name>>> {
  const request = requestOf(operation, context, {path: path.real, unsaved: await context.unsaved.texts()}, args)
  for (let starts = 0; ; ) {
    const response = await exchange<ResultOf<Name>>(request, context)
    if (response && 'result' in response) return response
    if (response && 'error' in response) {
      const {code, message, hint, details} = response.error
      throw new ToolError(code, message, hint, details)
    }
    if (response && 'untrusted' in response) request.caller.trusted.push(await askForTrust(response.untrusted, context))
    else if (starts++ < MAX_STARTS)
      await (await import('./start-daemon.ts')).startDaemon(request.settings, context.signal)
    else throw new ToolError('failed', 'The daemon of the language servers keeps ending', 'Tell the user.')
  }
}

/** What the daemon is running, or was until it was told to stop. This starts none. */
export async function askIfRunning(
  operation: 'status' | 'stop',
  context: Context,
): Promise<ResultOf<'status'> | undefined> {
  const response = await exchange<ResultOf<'status'>>(requestOf(operation, context, {path: '/', unsaved: {}}), context)
  return response && 'result' in response ? response.result : undefined
}

function requestOf(
  operation: string,
  context: Context,
  about: Pick<Caller, 'path' | 'unsaved'>,
  args: object = {},
): DaemonRequest {
  const {roots, workingDirectory} = context.boundary
  return {
    operation,
    args,
    settings: daemonSettings(context),
    caller: {...about, roots, workingDirectory, env: process.env, trusted: []},
  }
}

async function askForTrust(start: Start, context: Context): Promise<Start> {
  const {server, root} = start
  const wasAsked = await context.confirm({
    title: `start ${server} in ${inline(root)}`,
    caution: "it runs the project's build code with all of your rights",
    preview: `If you allow this, ${server} starts in this project from now on without asking.\n`,
  })
  if (wasAsked) (await import('./trust.ts')).rememberTrust(start)
  return start
}
