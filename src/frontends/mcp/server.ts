// The catalogue over the Model Context Protocol. `serve` answers one client until it goes, and each of its calls takes
// the same pipeline as on the command line. roots.ts settles where those calls may reach, elicit.ts puts questions to
// the user, and workers.ts runs the heavy ones. shapes.ts translates tools and replies, in the style that clients.ts
// chooses.
import {once} from 'node:events'
import {setTimeout as sleep} from 'node:timers/promises'
import {Server} from '@modelcontextprotocol/sdk/server/index.js'
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  RootsListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js'
import {version} from '../../../package.json'
import {failure, type Reply} from '../../base/envelope.ts'
import {ToolError} from '../../base/errors.ts'
import {suggest} from '../../base/nearest.ts'
import {quoteClipped} from '../../base/wording.ts'
import type {ToolCall} from '../../pipeline/call.ts'
import {runTool} from '../../pipeline/run-tool.ts'
import type {Asker} from '../../services/access/prompt.ts'
import {describeConfigInForce, loadConfig} from '../../services/config/config.ts'
import {onStrayError} from '../catalogue/extensions/stray-errors.ts'
import {type CatalogueEntry, describeTools, selectTools, type ToolSelection} from '../catalogue/listing.ts'
import {type ResultForm, type ResultStyle, resultStyleFor} from './clients.ts'
import {askByElicitation} from './elicit.ts'
import {reportProgress} from './progress.ts'
import {negotiateRoots, type Reach} from './roots.ts'
import {toMcpResult, toMcpTool} from './shapes.ts'
import {LineTransport} from './transport.ts'
import {WorkerPool} from './workers.ts'

/** For the calls that are still running when the client's input ends. */
const GRACE_MS = 2000

const INSTRUCTIONS =
  'An answer that is cut ends in a line "next:" with the call that continues it. An error has a "hint:" on how to mend the call.'

export interface ServerChoices extends ToolSelection {
  results?: ResultForm
}

/** Returns when the client has gone, with the error if something could not be written to it. */
export async function serve(
  {results, ...selection}: ServerChoices,
  {options: given, surroundings: start, cancel, toolbox}: Omit<ToolCall, 'readInput'>,
): Promise<Error | undefined> {
  // A client may have left out the variables that lead to the user's config.
  const configNotice = describeConfigInForce(start.folders)
  console.error(`gtools: ${configNotice}`)
  const server = new Server(
    {name: 'gtools', version},
    {capabilities: {tools: {listChanged: true}}, instructions: `${INSTRUCTIONS} ${configNotice}`},
  )
  const options = {...given, startedIn: start.workingDirectory, runsReadsUnasked: true}
  const conversation = start.conversation ?? `mcp-${process.pid}-${Date.now()}`
  const describeChosen = async (): Promise<CatalogueEntry[]> =>
    selectTools(await describeTools(toolbox, await loadConfig(start.folders), start.env), selection, () => {})
  const names = (await describeChosen()).map(({name}) => name)
  const tools = new Map(
    (await toolbox.listTools()).flatMap((tool) => (names.includes(tool.name) ? [[tool.name, tool]] : [])),
  )
  const workers = new WorkerPool(toolbox, start.env)
  const style = (): ResultStyle =>
    resultStyleFor(server.getClientVersion()?.name ?? '', {form: results, budget: options.budget})
  let reach: Promise<Reach> | undefined

  const askUser: Asker = async (prompt, signal) => {
    const answer = await askByElicitation(server)(prompt, signal)
    if (prompt.kind === 'plan' && (answer === 'normal' || answer === 'apply')) {
      options.permissionMode = answer
      await server.sendToolListChanged()
    }
    return answer
  }

  async function callTool(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Reply> {
    try {
      const tool = tools.get(name)
      if (!tool)
        throw new ToolError(
          'unknown_tool',
          `There is no tool ${quoteClipped(name)}`,
          suggest(name, names, 'List the tools.'),
        )
      reach ??= negotiateRoots(server, options, start).catch((error: Error) => {
        reach = undefined
        throw new ToolError(
          'failed',
          `The roots could not be settled: ${error.message}`,
          'Try again, or tell the user.',
        )
      })
      const {within, workingDirectory} = await reach
      const reply = await runTool(tool, {
        surroundings: {...start, workingDirectory, conversation},
        cancel: signal,
        askUser: server.getClientCapabilities()?.elicitation ? askUser : undefined,
        toolbox,
        workers,
        readInput: async () => input,
        options: {...options, within, budget: style().budget, isBudgetCeiling: options.budget === undefined},
      })
      const {error} = reply.envelope
      if (error?.code === 'approval_required') {
        const remedy = error.details.remedy ?? 'The user can do it, or add an allow rule to the config.'
        error.hint = `Nothing was done, as this client cannot ask. ${remedy}`
      }
      return reply
    } catch (error) {
      return failure(name, error)
    }
  }

  const running = new Set<Promise<Reply>>()
  server.setRequestHandler(CallToolRequestSchema, async ({params}, {signal, sendNotification}) => {
    const stopReporting = reportProgress(params.name, params._meta?.progressToken, sendNotification)
    const reply = callTool(params.name, params.arguments ?? {}, signal)
    running.add(reply)
    return toMcpResult(await reply.finally(stopReporting).finally(() => running.delete(reply)), style())
  })
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await describeChosen())
      .filter(({available, modes}) => available && modes.includes(options.permissionMode ?? 'normal'))
      .map((tool) => toMcpTool(tool, style())),
  }))
  server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
    reach = undefined
  })

  // One call's stray error must neither end the others nor be printed into the protocol.
  onStrayError(console.error)
  const transport = new LineTransport(process.stdin)
  await server.connect(transport)

  await Promise.race([once(process.stdin, 'end'), once(process.stdin, 'close'), once(cancel, 'abort')])
  await new Promise(setImmediate)
  if (!cancel.aborted) await Promise.race([Promise.all(running), sleep(GRACE_MS)])
  await new Promise(setImmediate)
  // This cancels what still runs, and so ends its programs.
  await server.close()
  await Promise.all(running)
  return Promise.race([transport.written, sleep(GRACE_MS, undefined)])
}
