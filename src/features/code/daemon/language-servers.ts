// The code tools' resident in the daemon. For each question, a `Router` finds the `Analyst` of each file, through which
// answers.ts and the files that it calls do their work. An `Inventory` keeps each file's text, as a `Source`, in step
// with the disk, and syntax.ts keeps what the syntax layer has found in it.
//
// For a file with a language server, the router takes its turn with that server in the `ServerPool`. The turn is a
// `Session`. A `LanguageServer` remembers what a server has been told of the files, and its `Connection` speaks to the
// process. accounting.ts checks a server's references, and conceal.ts keeps what the call may not read out of its words.
import {setMaxListeners} from 'node:events'
import {ToolError} from '../../../base/errors.ts'
import {handleOperation, type OperationHandler, type Resident} from '../../../services/daemon/resident.ts'
import {MOVE_EDITS} from '../protocol/moves.ts'
import {
  type CodeCaller,
  type CodeOutcome,
  type CodeQuestion,
  type LspConfig,
  QUESTIONS,
  RESIDENT_NAME,
  STATUS,
} from '../protocol/operations.ts'
import * as answers from './answers.ts'
import {UntrustedServer} from './failures.ts'
import {proposeMoveEdits} from './move.ts'
import {ServerPool} from './pool.ts'
import {Router} from './router.ts'

export class LanguageServers implements Resident {
  readonly name = RESIDENT_NAME
  /** The first is for the present config. Any other is finishing the calls that it had when the config changed. */
  #pools: ServerPool[] = []

  readonly handlers = [
    this.#handle(QUESTIONS.start, answers.startServer),
    this.#handle(QUESTIONS.outline, answers.outlineFile),
    this.#handle(QUESTIONS.map, answers.mapFolder),
    this.#handle(QUESTIONS.find, answers.findSymbols),
    this.#handle(QUESTIONS.inspect, answers.inspectSymbol),
    this.#handle(QUESTIONS.definition, answers.findDefinitions),
    this.#handle(QUESTIONS.references, answers.findReferences),
    this.#handle(QUESTIONS.enclosing, answers.nameEnclosingSymbols),
    this.#handle(QUESTIONS.diagnostics, answers.findProblems),
    this.#handle(QUESTIONS.rename, answers.renameSymbol),
    this.#handle(QUESTIONS.edit, answers.editSymbol),
    this.#handle(MOVE_EDITS, proposeMoveEdits),
    handleOperation(STATUS, async () => ({
      daemonPid: process.pid,
      servers: this.#pools.flatMap((pool) => pool.status()),
    })),
  ]

  processes(): number[] {
    return this.#pools.flatMap((pool) => pool.processes())
  }

  retireIdle(): void {
    const [current] = this.#pools
    const finished = this.#pools.filter((pool) => (pool === current ? pool.isIdle : !pool.isInUse))
    for (const pool of finished) pool.end()
    this.#pools = this.#pools.filter((pool) => !finished.includes(pool))
    for (const pool of this.#pools) pool.retireIdle()
  }

  isEmpty(): boolean {
    return this.#pools.length === 0
  }

  end(): void {
    for (const pool of this.#pools.splice(0)) pool.end()
  }

  #handle<Args, Result>(
    question: CodeQuestion<Args, Result>,
    answer: (router: Router, args: Args) => Promise<NoInfer<Result>>,
  ): OperationHandler {
    return handleOperation(question, ({caller, args}, softDeadline) =>
      this.#route(caller, softDeadline, (router) => answer(router, args)),
    )
  }

  async #route<Result>(
    caller: CodeCaller,
    softDeadline: AbortSignal,
    work: (router: Router) => Promise<Result>,
  ): Promise<CodeOutcome<Result>> {
    const pool = this.#poolFor(caller.config)
    const router = new Router(pool, caller, rewordDeadline(softDeadline))
    try {
      return {finding: router.toFinding(await pool.keepDuring(() => work(router)))}
    } catch (error) {
      if (error instanceof UntrustedServer) return {untrusted: error.untrusted}
      throw error
    }
  }

  /** A change of the config replaces the servers, and leaves the rest of the daemon as it is. */
  #poolFor(config: LspConfig): ServerPool {
    const [current] = this.#pools
    // The order of the servers in the config counts.
    if (current && JSON.stringify(current.config) === JSON.stringify(config)) return current
    const pool = new ServerPool(config)
    this.#pools.unshift(pool)
    this.retireIdle()
    return pool
  }
}

/** The same deadline, with an error that says what the call was waiting for. */
function rewordDeadline(softDeadline: AbortSignal): AbortSignal {
  const controller = new AbortController()
  setMaxListeners(0, controller.signal)
  const abort = (): void => {
    const hint = 'A server goes on working, and what was read is kept, so try again shortly.'
    controller.abort(new ToolError('not_ready', 'The language server or the project was not ready in time', hint))
  }
  if (softDeadline.aborted) abort()
  softDeadline.addEventListener('abort', abort)
  return controller.signal
}
