// A process that runs calls of built-in tools for the MCP server. It takes each `WorkerCall` through the pipeline, and
// answers with the `Reply`. The server has applied the user's extensions, and does the asking and the logging.
import {createMessageConnection, IPCMessageReader, IPCMessageWriter} from 'vscode-jsonrpc/node'
import type {Reply} from '../../base/envelope.ts'
import {QUESTION_METHOD, WORKER_METHOD, type WorkerCall} from '../../pipeline/call.ts'
import {attemptCall} from '../../pipeline/run-tool.ts'
import type {Asker} from '../../services/access/prompt.ts'
import {Catalogue} from '../catalogue/catalogue.ts'
import {onStrayError} from '../catalogue/extensions/stray-errors.ts'
import {listBuiltInCommands} from '../cli/oclif-config.ts'

const toolbox = new Catalogue(listBuiltInCommands)
const running = new Map<AbortController, Promise<Reply>>()

async function answer({tool, given, questionId: id, ...call}: WorkerCall, cancel: AbortSignal): Promise<Reply> {
  const readInput = async (): Promise<WorkerCall['given']> => given
  const askUser: Asker | undefined =
    id === undefined ? undefined : (prompt) => connection.sendRequest(QUESTION_METHOD, {id, prompt})
  const {reply} = await attemptCall(await toolbox.findTool(tool), {...call, toolbox, cancel, readInput, askUser})
  return reply
}

/** Cancelling ends the programs of each call, and lets a change that has begun be finished. */
async function end(): Promise<never> {
  for (const controller of running.keys()) controller.abort()
  await Promise.allSettled(running.values())
  process.exit()
}

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process))
connection.onRequest(WORKER_METHOD, (call: WorkerCall, token) => {
  const controller = new AbortController()
  if (token.isCancellationRequested) controller.abort()
  token.onCancellationRequested(() => controller.abort())
  const reply = answer(call, controller.signal)
  running.set(controller, reply)
  return reply.finally(() => running.delete(controller))
})
connection.listen()

onStrayError(console.error)
for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.once(event, end)
