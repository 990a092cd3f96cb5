// A job's output is a file of valid UTF-8, so a page of it can start at a byte and be read without what comes before.
import {closeSync, existsSync, openSync, writeFileSync} from 'node:fs'
import {StringDecoder} from 'node:string_decoder'
import type {Page} from '../../../base/paging/page.ts'
import {toPieces} from '../../../base/paging/pieces.ts'
import {byteSize, type Ends} from '../../../base/wording.ts'
import {readPart} from '../../../services/text/file.ts'
import {type Job, outputFileOf} from './store.ts'

export const MAX_OUTPUT_BYTES = 20_000_000

/** Past the cap, so much of the end is still kept, since that is where a command says how it went. */
const KEPT_END_LENGTH = 100_000

export class OutputWriter {
  /** The length of all that was written, in UTF-16 units. */
  length = 0
  readonly #file: number
  #bytes = 0
  #overflow = {length: 0, end: ''}

  /** It fails if the job has an output already, so that no command is started twice. */
  constructor(job: Job) {
    this.#file = openSync(outputFileOf(job), 'wx', 0o600)
  }

  write(text: string): void {
    this.length += text.length
    if (this.#bytes >= MAX_OUTPUT_BYTES) {
      const {length, end} = this.#overflow
      this.#overflow = {length: length + text.length, end: (end + text).slice(-KEPT_END_LENGTH)}
      return
    }
    this.#bytes += Buffer.byteLength(text)
    writeFileSync(this.#file, text)
  }

  close(): void {
    const {length, end} = this.#overflow
    const gap = `\n[${length - end.length} characters are not kept, as the output is over ${byteSize(MAX_OUTPUT_BYTES)}]\n`
    try {
      writeFileSync(this.#file, length > end.length ? gap + end : end)
    } finally {
      closeSync(this.#file)
    }
  }
}

interface OutputPart {
  text: string
  /** The offset of its first byte, and the size of the whole output. */
  start: number
  size: number
}

/** A character that the range cuts in two is left out. */
function readOutput(job: Job, offset: number, length: number): OutputPart {
  const file = outputFileOf(job)
  if (!existsSync(file)) return {text: '', start: 0, size: 0}
  const {size, bytes} = readPart(file, offset, length)
  const skipped = Math.max(
    0,
    bytes.findIndex((byte) => (byte & 0xc0) !== 0x80),
  )
  return {text: new StringDecoder().write(bytes.subarray(skipped)), start: offset + skipped, size}
}

/** Reads at least `length` UTF-16 units of each end. */
export function readEnds(job: Job, length: number): Ends & {size: number} {
  const bytes = 3 * length + 4
  const {text: head, size} = readOutput(job, 0, bytes)
  if (size <= bytes) return {head, tail: head, length: head.length, size}
  const {text: tail} = readOutput(job, size - bytes, bytes)
  return {head, tail, length: job.ending?.length ?? readOutput(job, 0, size).text.length, size}
}

/** The candidates for a page, whose offset and total count bytes. */
export function readOutputPage(job: Job, offset: number, budget: number): Page<string> & {total: number} {
  const {text, start, size} = readOutput(job, offset, budget + 8)
  const isWhole = offset + budget + 8 >= size
  const items = toPieces(text, {isWhole, startsPage: true})
  return {items, offset: start, rest: isWhole ? 'none' : 'more', total: size}
}
