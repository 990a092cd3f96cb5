import {on} from 'node:events'
import {Worker} from 'node:worker_threads'
import {ToolError} from '../../../base/errors.ts'
import {commandLineOf} from '../../../base/installation.ts'
import {tooLargeToConvert} from '../formats/conversion.ts'
import type {ConverterJob, ResultOf, WorkerMessage} from '../formats/worker.ts'

/** The limits of a worker do not cover WebAssembly, so the memory of the whole process is watched. */
const MAX_GROWTH_BYTES = 1_500_000_000
const WATCH_MS = 50

/** The call's side of the converters' thread. It takes one job at a time, and keeps the thread for the next. */
export class ConverterThread {
  #worker: Worker | undefined

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.#stop())
  }

  /** To stop reading the results is to stop the job. */
  async *run<Given extends ConverterJob>(job: Given): AsyncGenerator<ResultOf<Given>> {
    this.signal.throwIfAborted()
    const [script, ...argv] = commandLineOf('converter')
    // What a library prints must not reach standard output.
    this.#worker ??= new Worker(script, {
      argv,
      stdout: true,
      stderr: true,
      resourceLimits: {maxYoungGenerationSizeMb: 8},
    })
    const overgrown = new AbortController()
    const limit = process.memoryUsage.rss() + MAX_GROWTH_BYTES
    const watch = setInterval(() => {
      if (process.memoryUsage.rss() > limit) overgrown.abort()
    }, WATCH_MS)
    let isDone = false
    try {
      const messages = on(this.#worker, 'message', {signal: AbortSignal.any([this.signal, overgrown.signal])})
      this.#worker.postMessage(job)
      for await (const [message] of messages as AsyncIterable<[WorkerMessage<ResultOf<Given>>]>) {
        if ('error' in message)
          throw new ToolError(message.error.code, message.error.message, message.error.hint, message.error.details)
        if ('isDone' in message) {
          isDone = true
          return
        }
        yield message.result
      }
    } catch (error) {
      this.signal.throwIfAborted()
      throw overgrown.signal.aborted ? tooLargeToConvert(job.name, 'the memory for it is', MAX_GROWTH_BYTES) : error
    } finally {
      clearInterval(watch)
      // After a failure, a library may be in any state.
      if (!isDone) this.#stop()
    }
  }

  #stop(): void {
    this.#worker?.terminate().catch(() => {})
    this.#worker = undefined
  }
}
