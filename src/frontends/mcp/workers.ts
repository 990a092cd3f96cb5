// The processes that do a server's heavy calls, so that a long edit or a hostile web page holds up no other call. Each
// runs frontends/worker/main.ts. They are processes and not threads, since a change that dies is noticed by its pid.
import {
  CancellationTokenSource,
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
} from 'vscode-jsonrpc/node'
import {failure, type Reply} from '../../base/envelope.ts'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {commandLineOf} from '../../base/installation.ts'
import {startDetached} from '../../base/process/run.ts'
import {QUESTION_METHOD, WORKER_METHOD, type WorkerCall, type Workers} from '../../pipeline/call.ts'
import type {Tool, Toolbox} from '../../pipeline/tool.ts'
import type {Asker, Prompt} from '../../services/access/prompt.ts'

/** With more calls than this at once, they share. */
const MAX_WORKERS = 4

interface Worker {
  connection: MessageConnection
  calls: number
  dismiss(): void
}

export class WorkerPool implements Workers {
  readonly #workers = new Set<Worker>()
  readonly #askers = new Map<number, (prompt: Prompt) => Promise<string | null>>()
  #callCount = 0

  constructor(
    private readonly toolbox: Toolbox,
    private readonly env: Environment,
  ) {}

  /** Reads are quicker where they are, and give way often. An extension is loaded once, and so stays here too. */
  async takes(tool: Tool): Promise<boolean> {
    return tool.effect !== 'read' && tool === (await this.toolbox.findBuiltIn(tool.name))
  }

  async run(call: WorkerCall, cancel: AbortSignal, askUser?: Asker): Promise<Reply> {
    const id = this.#callCount++
    if (askUser) this.#askers.set(id, (prompt) => askUser(prompt, cancel))
    const worker = this.#choose()
    const cancellation = new CancellationTokenSource()
    const passOn = (): void => cancellation.cancel()
    cancel.addEventListener('abort', passOn)
    worker.calls++
    try {
      return await worker.connection.sendRequest<Reply>(
        WORKER_METHOD,
        {...call, questionId: askUser && id},
        cancellation.token,
      )
    } catch {
      const hint = 'It may have run out of memory. list_changes shows whether a change was made.'
      return failure(call.tool, new ToolError('failed', 'The process that ran the call ended without an answer', hint))
    } finally {
      cancel.removeEventListener('abort', passOn)
      this.#askers.delete(id)
      worker.calls--
      if (worker.calls === 0 && this.#workers.size > 1) worker.dismiss()
    }
  }

  #choose(): Worker {
    const [leastBusy] = [...this.#workers].sort((a, b) => a.calls - b.calls)
    return leastBusy && (leastBusy.calls === 0 || this.#workers.size === MAX_WORKERS) ? leastBusy : this.#start()
  }

  /** A worker ends when its channel closes, and so also with the server. */
  #start(): Worker {
    const subprocess = startDetached(process.execPath, commandLineOf('worker'), {
      cwd: '/',
      env: this.env,
      stdio: ['ignore', 'ignore', 'inherit'],
      ipc: true,
    })
    const connection = createMessageConnection(new IPCMessageReader(subprocess), new IPCMessageWriter(subprocess))
    const worker: Worker = {
      connection,
      calls: 0,
      dismiss: () => {
        this.#workers.delete(worker)
        connection.dispose()
        if (subprocess.connected) subprocess.disconnect()
      },
    }
    void subprocess.then(worker.dismiss)
    connection.onRequest(QUESTION_METHOD, ({id, prompt}: {id: number; prompt: Prompt}) =>
      this.#askers.get(id)?.(prompt),
    )
    connection.listen()
    this.#workers.add(worker)
    return worker
  }
}
