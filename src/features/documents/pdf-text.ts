// The text of a PDF. `pdfText` has a worker thread extract it, so that the deadline can stop it. pdf-file.ts offers that
// text as a `TextSource`, which read_file pages as it does any other.
import {once} from 'node:events'
import {Worker} from 'node:worker_threads'
import type {Warn} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import {commandLineOf} from '../../base/installation.ts'
import {count} from '../../base/wording.ts'

const MAX_HEAP_MB = 1024

/** Each page under a line `[page N]`. */
export async function pdfText(
  bytes: Buffer,
  name: string,
  {signal, warn}: {signal: AbortSignal; warn: Warn},
): Promise<{text: string; pages: number}> {
  const unreadable = (problem: string): ToolError =>
    new ToolError('binary_file', `${name} is a PDF ${problem}`, 'Ask the user for its text.', {
      type: 'application/pdf',
      size: bytes.length,
    })
  const [script, ...argv] = commandLineOf('pdfWorker')
  const worker = new Worker(script, {
    argv,
    workerData: new Uint8Array(bytes),
    stdout: true,
    stderr: true,
    resourceLimits: {maxOldGenerationSizeMb: MAX_HEAP_MB},
  })
  let pages: string[]
  try {
    ;[pages] = await once(worker, 'message', {signal})
  } catch (error) {
    signal.throwIfAborted()
    throw unreadable(`that cannot be read: ${(error as Error).message}`)
  } finally {
    worker.terminate().catch(() => {})
  }

  const blank = pages.filter((page) => page.trim() === '').length
  if (blank === pages.length) throw unreadable('without text, probably a scan')
  if (blank > 0) warn(`There is no text on ${count(blank, 'page')}, which may be scans or pictures.`)
  return {text: pages.map((page, index) => `[page ${index + 1}]\n${page.trim()}\n`).join('\n'), pages: pages.length}
}
