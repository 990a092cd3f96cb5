// The catalogue over the Model Context Protocol. Each call takes the same pipeline as on the command line.
import {once} from 'node:events'
import {Writable} from 'node:stream'
import {setTimeout as sleep} from 'node:timers/promises'
import {Server} from '@modelcontextprotocol/sdk/server/index.js'
import {StdioServerTransport} from '@modelcontextprotocol/sdk/server/stdio.js'
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  RootsListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js'
import {version} from '../../package.json'
import {type CatalogueEntry, readCatalogue, type Selection, select} from '../catalogue/catalogue.ts'
import {loadTools} from '../catalogue/registry.ts'
import {failure, type Reply} from '../core/envelope.ts'
import {ToolError} from '../core/errors.ts'
import {suggest} from '../core/nearest.ts'
import type {Call} from '../core/pipeline/call.ts'
import {runTool} from '../core/pipeline/run-tool.ts'
import {onStrayError} from '../core/process/stray-errors.ts'
import {write} from '../core/process/write.ts'
import type {Asker} from '../core/prompt.ts'
import {loadConfig} from '../core/settings/config.ts'
import {echo} from '../core/wording.ts'
import {byElicitation} from './elicit.ts'
import {negotiateRoots, type Reach} from './roots.ts'
import {toMcpResult, toMcpTool} from './shapes.ts'

/** For the calls that are still running when the client's input ends. */
const GRACE_MS = 2000

const INSTRUCTIONS =
  'An answer that is cut ends in a line "next:" with the call that continues it. An error has a "hint:" on how to mend the call.'

/** Returns when the client has gone. */
export async function serve(
  selection: Selection,
  {options: given, cancel, toolbox}: Pick<Call, 'options' | 'cancel' | 'toolbox'>,
): Promise<void> {
  const server = new Server(
    {name: 'gtools', version},
    {capabilities: {tools: {listChanged: true}}, instructions: INSTRUCTIONS},
  )
  const options = {
    ...given,
    startedIn: process.cwd(),
    conversation: given.conversation ?? `mcp-${process.pid}-${Date.now()}`,
  }
  const chosen = async (): Promise<CatalogueEntry[]> =>
    select(await readCatalogue(await loadConfig()), selection, () => {})
  const names = (await chosen()).map(({name}) => name)
  const tools = new Map((await loadTools()).flatMap(({tool}) => (names.includes(tool.name) ? [[tool.name, tool]] : [])))
  let reach: Promise<Reach> | undefined

  const ask: Asker = async (prompt, signal) => {
    const answer = await byElicitation(server)(prompt, signal)
    if (prompt.kind === 'plan' && (answer === 'normal' || answer === 'apply')) {
      options.permissionMode = answer
      await server.sendToolListChanged()
    }
    return answer
  }

  async function call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Reply> {
    try {
      const tool = tools.get(name)
      if (!tool)
        throw new ToolError('unknown_tool', `There is no tool ${echo(name)}`, suggest(name, names, 'List the tools.'))
      reach ??= negotiateRoots(server, options).catch((error: Error) => {
        reach = undefined
        throw new ToolError(
          'failed',
          `The roots could not be settled: ${error.message}`,
          'Try again, or tell the user.',
        )
      })
      const caller = {cancel: signal, toolbox, ask: server.getClientCapabilities()?.elicitation ? ask : undefined}
      const reply = await runTool(tool, {
        ...caller,
        readInput: async () => input,
        options: {...options, ...(await reach)},
      })
      const {error} = reply.envelope
      if (error?.code === 'approval_required')
        error.hint =
          'Nothing was done, as this client cannot ask. The user can do it, or add an allow rule to the config.'
      return reply
    } catch (error) {
      return failure(name, error)
    }
  }

  const running = new Set<Promise<Reply>>()
  server.setRequestHandler(CallToolRequestSchema, async ({params}, {signal}) => {
    const reply = call(params.name, params.arguments ?? {}, signal)
    running.add(reply)
    return toMcpResult(await reply.finally(() => running.delete(reply)))
  })
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await chosen())
      .filter(({available, modes}) => available && modes.includes(options.permissionMode ?? 'normal'))
      .map(toMcpTool),
  }))
  server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
    reach = undefined
  })

  // One call's stray error must neither end the others nor be printed into the protocol.
  onStrayError(console.error)
  const output = new Writable({
    highWaterMark: Number.MAX_SAFE_INTEGER,
    write: (bytes: Buffer, _encoding, done) => void write(1, bytes).then(() => done()),
  })
  await server.connect(new StdioServerTransport(process.stdin, output))

  await Promise.race([once(process.stdin, 'end'), once(cancel, 'abort')])
  await new Promise(setImmediate)
  if (!cancel.aborted) await Promise.race([Promise.all(running), sleep(GRACE_MS)])
  await new Promise(setImmediate)
  // This cancels what still runs, and so ends its programs.
  await server.close()
  await Promise.all(running)
  await Promise.race([new Promise((resolve) => output.end(resolve)), sleep(GRACE_MS)])
}
