import {once} from 'node:events'
import {join} from 'node:path'
import {Worker} from 'node:worker_threads'
import {ToolError} from '../core/errors.ts'
import type {Context} from '../core/tool.ts'
import {count} from '../core/wording.ts'

const MAX_HEAP_MB = 1024

/** Each page under a line `[page N]`. */
export async function pdfText(
  bytes: Buffer,
  name: string,
  {signal, warn}: Context,
): Promise<{text: string; pages: number}> {
  const unreadable = (problem: string): ToolError =>
    new ToolError('binary_file', `${name} is a PDF ${problem}`, 'Ask the user for its text.', {
      type: 'application/pdf',
      size: bytes.length,
    })
  const worker = new Worker(join(__dirname, 'pdf-worker.mjs'), {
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
    void worker.terminate()
  }

  const blank = pages.filter((page) => page.trim() === '').length
  if (blank === pages.length) throw unreadable('without text, probably a scan')
  if (blank > 0) warn(`There is no text on ${count(blank, 'page')}, which may be scans or pictures.`)
  return {text: pages.map((page, index) => `[page ${index + 1}]\n${page.trim()}\n`).join('\n'), pages: pages.length}
}
