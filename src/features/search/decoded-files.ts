// The engines compare bytes, and take them for UTF-8. In Windows-1251 `привет` is other bytes than in the pattern, and in
// Shift-JIS `表` ends in the byte of a backslash. So such a file is decoded into a scratch folder, and searched there.
import {isAscii} from 'node:buffer'
import {closeSync, readSync} from 'node:fs'
import {mkdir, writeFile} from 'node:fs/promises'
import {dirname, join} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {systemCode, ToolError} from '../../base/errors.ts'
import {scratchFolder} from '../../base/scratch.ts'
import {count} from '../../base/wording.ts'
import {BINARY_SAMPLE_BYTES, looksBinary} from '../../services/text/binary.ts'
import {isSingleByte, isWide, UTF8} from '../../services/text/codec.ts'
import {
  type ByteSample,
  chooseEncoding,
  cookieOf,
  type Encoding,
  type EncodingChoice,
  HEAD_BYTES,
  isPlainUtf8,
  PLAIN_UTF8,
} from '../../services/text/encoding.ts'
import {type DecodedFile, laterBytesNotice, listFiles, warnOfEncodings} from '../../services/text/encoding-notices.ts'
import {openForReading, openText, readSample} from '../../services/text/file.ts'
import {type TextSource, withoutWarnings} from '../../services/text/source.ts'
import {readingsWithTrailBytes} from '../../services/text/trail-bytes.ts'
import type {Engine, FileCount, Hit} from './engine.ts'
import {absoluteIn, type Scope, type SearchContext} from './scope.ts'

/** So many paths always fit on a command line. */
const PATHS_PER_RUN = 200

/** Of all the files that one call decodes. The scratch folder may be in memory. */
const MAX_DECODED_BYTES = 256_000_000

export interface Decoding {
  scope: Scope
  engineFor(scope: Scope): Engine
  /** Whether the engine decodes UTF-16 itself, by its byte order mark. */
  readsMarks: boolean
  choice: EncodingChoice
  /** The pattern has letters that other encodings store in other bytes. */
  isBeyondAscii: boolean
}

/** A file that may not be UTF-8, with the matches that the engine found in its bytes. */
export interface Suspect extends FileCount {
  /** The engine gave up on it. */
  isRefused?: boolean
}

/** The files of one search that are not UTF-8. */
export class DecodedFiles {
  readonly #read: DecodedFile[] = []
  readonly #unsearched: {path: string; note: string}[] = []
  readonly #dealtWith = new Set<string>()
  #copies: {folder: string; engine: Engine} | undefined
  #room = MAX_DECODED_BYTES

  constructor(
    private readonly decoding: Decoding,
    private readonly context: SearchContext,
  ) {}

  get unsearchedCount(): number {
    return this.#unsearched.length
  }

  /** Whether it was searched in a copy, or a warning will say why it was not. */
  hasDealtWith(path: string): boolean {
    return this.#dealtWith.has(path)
  }

  /** A quick look, as it is taken at every file that matches. One that cannot be read is left to the engine. */
  isUtf8(path: string, {hasHighBytes = false} = {}): boolean {
    try {
      const sample = peekAt(this.#absolute(path))
      if (!isPlainUtf8(sample)) return false
      if (hasHighBytes && sample.size > HEAD_BYTES && isAscii(sample.head))
        this.#noteUnsearched(path, 'taken for UTF-8 by its first 4 MiB; if it is not, pass it as path, with encoding')
    } catch (error) {
      if (systemCode(error) === undefined) throw error
    }
    return true
  }

  /** For a file that was named. Only a pattern beyond ASCII could miss anything there. */
  async warnIfInvalidLater(source: TextSource, shown: string): Promise<void> {
    const {isBeyondAscii, choice} = this.decoding
    if (!isBeyondAscii || source.encoding.basis !== 'evident' || source.size <= HEAD_BYTES || source.isInBuffer) return
    for await (const chunk of source.chunks()) {
      if (chunk.includes('\ufffd')) return this.context.warn(laterBytesNotice(shown, choice))
    }
  }

  /** The true counts of these files. Those without a match are left out. */
  async *recount(suspects: Suspect[]): AsyncGenerator<FileCount> {
    for (let start = 0; start < suspects.length; start += PATHS_PER_RUN) {
      const copied: FileCount[] = []
      for (const suspect of suspects.slice(start, start + PATHS_PER_RUN)) {
        const file = await this.#copyIfNeeded(suspect)
        if (file.isCopied) copied.push(file)
        else if (file.count > 0) yield file
      }
      yield* await this.#countInCopies(copied)
    }
  }

  /** Of files that `recount` gave with `isCopied`. */
  locate(paths: string[]): AsyncIterable<Hit[]> {
    return this.#scratch().engine.locate(paths)
  }

  noteEncoding(path: string, encoding: Encoding): void {
    this.#read.push({path: this.#shown(path), encoding})
  }

  /** Says which encodings were guessed, and what could not be looked into. */
  warn(): void {
    warnOfEncodings(this.#read, this.decoding.choice, this.context.warn)
    if (this.#unsearched.length === 0) return
    const files = count(this.#unsearched.length, 'file')
    this.context.warn(`Matches may be missed in ${files} that could not be decoded: ${listFiles(this.#unsearched)}.`)
  }

  async #copyIfNeeded({path, count, isRefused}: Suspect): Promise<FileCount> {
    await checkDeadline(this.context.softDeadline)
    if (!isRefused && (await this.#needsNoGuess(path))) return {path, count}
    const source = await this.#open(path)
    if (!source || source.isInBuffer) return {path, count}
    const {encoding} = source
    const {codec, bomLength, undecodable} = encoding
    const asItIs = {path, count, encoding}
    this.noteEncoding(path, encoding)
    if (undecodable) {
      this.#noteUnsearched(path, undecodable)
      return asItIs
    }

    const {readsMarks, isBeyondAscii, choice} = this.decoding
    const isReadByEngine = codec === UTF8 || (readsMarks && bomLength > 0 && codec.name.startsWith('utf-16'))
    if (isReadByEngine && !isRefused) return asItIs
    // Decoding would then gain only that `.` and `\w` match accented letters, which is worth it for a single file.
    const bytesWillDo = !isRefused && !isBeyondAscii && isSingleByte(codec)
    if (bytesWillDo && (choice.isForMany || source.size > this.#room)) return asItIs
    if (source.size > this.#room) {
      this.#noteUnsearched(path, `beyond the ${MAX_DECODED_BYTES / 1e6} MB that one search decodes`)
      return isWide(codec) ? {path, count: 0} : asItIs
    }
    this.#room -= source.size
    const copy = join(this.#scratch().folder, path)
    await mkdir(dirname(copy), {recursive: true})
    await writeFile(copy, source.chunks())
    this.#dealtWith.add(path)
    return {...asItIs, isCopied: true}
  }

  /**
   * A guess takes milliseconds, and an ASCII pattern may match in thousands of files. Their counts are right as they
   * are, unless a byte that looks like ASCII could be a part of another character.
   */
  async #needsNoGuess(path: string): Promise<boolean> {
    const {isBeyondAscii, choice} = this.decoding
    if (isBeyondAscii || choice.codec || !choice.isForMany) return false
    try {
      const sample = readSample(this.#absolute(path))
      if (isAscii(sample.head) || looksBinary(sample.head) || cookieOf(sample) !== undefined) return false
      return (await readingsWithTrailBytes(sample.head).next()).done === true
    } catch {
      return false
    }
  }

  /** Undefined for a file that is binary, a key, or gone. */
  async #open(path: string): Promise<TextSource | undefined> {
    const real = this.#absolute(path)
    const {choice} = this.decoding
    try {
      // A tree may hold thousands of pictures, so the first bytes of each have to do.
      const start = readSample(real, BINARY_SAMPLE_BYTES)
      if (looksBinary(start.head) && !(await chooseEncoding(start, choice))) return undefined
      return await openText({real, shown: this.#shown(path)}, withoutWarnings(this.context), choice)
    } catch (error) {
      this.context.signal.throwIfAborted()
      if (error instanceof ToolError || systemCode(error) !== undefined) return undefined
      throw error
    }
  }

  async #countInCopies(files: FileCount[]): Promise<FileCount[]> {
    if (files.length === 0) return []
    const counts = new Map<string, number>()
    for await (const batch of this.#scratch().engine.count(files.map(({path}) => path))) {
      for (const {path, count} of batch) counts.set(path, count)
    }
    return files
      .map((file) => {
        const count = counts.get(file.path) ?? 0
        const matchesAsUtf8 = this.decoding.isBeyondAscii && file.count > count && isSingleByteGuess(file.encoding)
        // UTF-8 with a stray byte is guessed to be something else. What the pattern finds in it is not given up for that.
        return matchesAsUtf8 ? {path: file.path, count: file.count, encoding: PLAIN_UTF8} : {...file, count}
      })
      .filter(({count}) => count > 0)
  }

  #scratch(): {folder: string; engine: Engine} {
    if (!this.#copies) {
      const folder = scratchFolder(this.context)
      this.#copies = {folder, engine: this.decoding.engineFor({folder, hidden: true, ignored: true})}
    }
    return this.#copies
  }

  #noteUnsearched(path: string, note: string): void {
    this.#dealtWith.add(path)
    this.#unsearched.push({path: this.#shown(path), note})
  }

  #absolute(path: string): string {
    return absoluteIn(this.decoding.scope, path)
  }

  #shown(path: string): string {
    return this.context.boundary.show(this.#absolute(path))
  }
}

let peekBuffer: Buffer | undefined

/**
 * As `readSample`, but with neither a `stat` nor a buffer for each of 100,000 files. The sample is valid only until the
 * next, and the size of a long file says only that there is more than its head.
 */
function peekAt(path: string): ByteSample {
  peekBuffer ??= Buffer.allocUnsafe(HEAD_BYTES + 1)
  const file = openForReading(path)
  try {
    let size = 0
    while (size < peekBuffer.length) {
      const read = readSync(file, peekBuffer, size, peekBuffer.length - size, size)
      if (read === 0) break
      size += read
    }
    return {size, head: peekBuffer.subarray(0, Math.min(size, HEAD_BYTES))}
  } finally {
    closeSync(file)
  }
}

const isSingleByteGuess = (encoding: Encoding | undefined): boolean =>
  encoding?.basis === 'guessed' && isSingleByte(encoding.codec)
