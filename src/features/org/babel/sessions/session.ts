// One session: a batch Emacs, and the interpreter that it starts. See lisp/gtools-babel-session.el.
import {EventEmitter, once} from 'node:events'
import {mkdtempSync, rmSync} from 'node:fs'
import {writeFile} from 'node:fs/promises'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {toToolError} from '../../../../base/errors.ts'
import {isRunning, kill} from '../../../../base/process/liveness.ts'
import {removeScratch} from '../../../../base/scratch.ts'
import {callBatchEmacs} from '../../../../services/emacs/batch.ts'
import type {Evaluated, Evaluation, SessionProgress} from '../../../../services/emacs/session-shapes.ts'
import {readPrinted} from './printed.ts'
import {failedEvaluation, type SessionLaunch} from './protocol.ts'

/** The call is past its soft deadline all this while. */
const TIME_TO_STOP_MS = 1500

/** An interrupt may come just before the block starts, or end only one step of it. */
const INTERRUPT_EVERY_MS = 300

export class BabelSession {
  readonly #folder: string
  readonly #end = new AbortController()
  /** `evaluation` goes to the Emacs, and `idle` comes from it, with an outcome. */
  readonly #events = new EventEmitter()
  readonly #ready: Promise<unknown>
  #processes: {pid: number; emacsPid: number} | undefined
  #hasBlockStarted = false
  #finalOutcome = failedEvaluation('Its session has ended')

  constructor({start, temporaryFolder, ...emacs}: SessionLaunch) {
    const scratchFolder = mkdtempSync(join(temporaryFolder, 'gtools-session-'))
    this.#folder = scratchFolder
    this.#ready = this.#nextOutcome()
    callBatchEmacs(
      'babel-session',
      {...start, scratchFolder},
      {...emacs, scratchFolder, signal: this.#end.signal, replyTo: (progress) => this.#replyTo(progress)},
    ).catch((error: unknown) => this.end(`Its session has ended: ${toToolError(error).message}`))
  }

  /** Undefined until it has run a block. */
  get pid(): number | undefined {
    return this.#processes?.emacsPid
  }

  get isAlive(): boolean {
    return !this.#end.signal.aborted && Object.values(this.#processes ?? {}).every((pid) => isRunning(pid))
  }

  /** One block at a time. When `softDeadline` aborts, the block is interrupted, or else the session is ended. */
  async evaluate(evaluation: Evaluation, softDeadline: AbortSignal): Promise<Evaluated> {
    const blockEnd = new AbortController()
    this.#hasBlockStarted = false
    rmSync(this.#interruptFlag, {force: true})
    // This is rejected as soon as the block is over.
    this.#interruptAt(softDeadline, blockEnd.signal).catch(() => {})
    try {
      await this.#ready
      const outcome = this.#nextOutcome()
      this.#events.emit('evaluation', evaluation)
      return this.#explainIfLate(await outcome, softDeadline)
    } finally {
      blockEnd.abort()
    }
  }

  /** Returns once all of its processes have been killed. A block that runs gets the `fault`. */
  end(fault: string): void {
    if (this.#end.signal.aborted) return
    const printed = this.#hasBlockStarted ? readPrinted(this.#folder) : {}
    this.#finalOutcome = failedEvaluation(fault, {...printed, hasEnded: true})
    this.#end.abort()
    removeScratch(this.#folder)
  }

  /** For an interpreter that cannot see the signal while it waits for a program. */
  get #interruptFlag(): string {
    return join(this.#folder, 'block.interrupted')
  }

  /** An interrupt can look like any failure, or like none, as when the block catches it. */
  #explainIfLate(outcome: Evaluated, softDeadline: AbortSignal): Evaluated {
    if (!softDeadline.aborted || outcome === this.#finalOutcome) return outcome
    const fate = outcome.hasEnded ? 'which has ended its session' : 'and its session is kept'
    const sequel = outcome.fault ? '' : '. It went on to its end, though a step of it may have been cut short'
    return {...outcome, fault: `It was interrupted at the deadline, ${fate}${sequel}`}
  }

  #nextOutcome(): Promise<Evaluated> {
    return once(this.#events, 'idle', {signal: this.#end.signal}).then(
      ([outcome]) => outcome,
      () => this.#finalOutcome,
    )
  }

  async #replyTo(progress: SessionProgress): Promise<Evaluation | undefined> {
    if (progress.status === 'running') {
      this.#processes = {pid: progress.pid, emacsPid: progress.emacsPid}
      this.#hasBlockStarted = true
      return undefined
    }
    const next = once(this.#events, 'evaluation', {signal: this.#end.signal})
    this.#events.emit('idle', progress.outcome)
    return (await next)[0]
  }

  async #interruptAt(softDeadline: AbortSignal, signal: AbortSignal): Promise<void> {
    if (!softDeadline.aborted) await once(softDeadline, 'abort', {signal})
    if (!this.#processes) return this.end('Its session was still starting at the deadline, and was ended')
    await writeFile(this.#interruptFlag, '').catch(() => {})
    for (let waited = 0; waited < TIME_TO_STOP_MS; waited += INTERRUPT_EVERY_MS) {
      if (this.#hasBlockStarted) kill(-this.#processes.pid, 'SIGINT')
      await sleep(INTERRUPT_EVERY_MS, undefined, {signal})
    }
    this.end('It did not stop when interrupted at the deadline, so its session was ended')
  }
}
