// Searches what read_file converts or unpacks. The texts are fed to the engine one after the other, as a single stream,
// so that nothing is unpacked to disk and a thousand members do not cost a thousand processes.

import {Readable} from 'node:stream'
import {isToolError, systemCode, ToolError, toToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {clip, count, inline} from '../../base/wording.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import type {EncodingChoice} from '../../services/text/encoding.ts'
import {type DecodedFile, warnOfEncodings} from '../../services/text/encoding-notices.ts'
import {formatOfFile} from '../../services/text/file.ts'
import {countLineFeeds} from '../../services/text/line-ends.ts'
import {withoutWarnings} from '../../services/text/source.ts'
import {converterFor} from '../documents/converter-of-call.ts'
import {type InnerText, type TextOpener, type TextsContext, textsIn} from '../documents/texts.ts'
import type {Engine, FileCount, Hit} from './engine.ts'
import {isDocument} from './passed-over.ts'
import {absoluteIn, type Scope, type SearchContext} from './scope.ts'

const MAX_NAMED = 3

interface TextOfFile extends TextOpener {
  path: string
  /** Among the texts of its file. */
  index: number
}

/** What was found in one text. */
interface Searched extends Pick<TextOfFile, 'path' | 'index' | 'isVoid'> {
  /** How many lines of the stream come before it. */
  linesBefore: number
  count: number
  hits: Hit[]
  /** It turned out to be secret or damaged, so its matches do not count. */
  hasFailed?: boolean
}

export interface DocumentSearchOptions {
  engine: Engine
  scope: Scope
  choice: EncodingChoice
  /** A match could then run from one text into the next. */
  isMultiline: boolean
  /** The call names this one file, so its failure is the call's. */
  isNamed: boolean
  maxHits: number
  /** The real paths of the files that have unsaved changes. */
  unsaved: string[]
}

export class DocumentSearch {
  /** Whether a phrase could have been missed because it runs over the end of a line. */
  hasBrokenLines = false
  /** The file that was being searched when the deadline came. */
  stoppedAt: string | undefined
  #searched: Searched[] = []
  readonly #failures = new Set<string>()
  readonly #partlyRead: string[] = []
  readonly #guesses: DecodedFile[] = []
  readonly #textsContext: TextsContext
  #binaryMemberCount = 0

  constructor(
    private readonly options: DocumentSearchOptions,
    private readonly context: SearchContext,
  ) {
    const warn = (message: string): void => {
      if (message === WITHHELD_WARNING) context.warn(message)
    }
    this.#textsContext = {...context, warn, converter: converterFor(context)}
  }

  /** How many files or members could not be searched. */
  get failureCount(): number {
    return this.#failures.size
  }

  /** Emacs shows a compressed text unpacked, and its unsaved buffer is searched as any other. */
  takes(path: string): boolean {
    const {real} = this.#named(path)
    return isDocument(real) && !(this.options.unsaved.includes(real) && formatOfFile(real) === 'gzip')
  }

  /** Those without a match are left out. */
  async count(paths: string[]): Promise<FileCount[]> {
    const texts = this.#textsOf(paths)
    if (this.options.isMultiline) for await (const text of texts) await this.#searchTogether([text])
    else await this.#searchTogether(texts)
    this.#searched = this.#searched.filter(({isVoid}) => !isVoid?.())
    this.#warn()
    const counts = new Map<string, number>()
    for (const {path, count} of this.#searched) counts.set(path, (counts.get(path) ?? 0) + count)
    return [...counts].map(([path, count]) => ({path, count, isDocument: true}))
  }

  /**
   * Opens again the texts of a file that have the matches `from` up to `to`, and gives each with its share of them.
   * `count` cannot keep the texts: one may expand to a gigabyte, and the engine says only later which of them match.
   */
  async *reopen(path: string, from: number, to: number): AsyncGenerator<{text: InnerText; hits: Hit[]}> {
    const wanted = new Map<number, Hit[]>()
    let before = 0
    for (const {index, count, hits} of this.#searched.filter((each) => each.path === path)) {
      const share = hits.slice(Math.max(0, from - before), Math.max(0, to - before))
      if (share.length > 0) wanted.set(index, share)
      before += count
    }
    // The soft deadline may have passed, and these have been converted already.
    const converter = converterFor({...this.context, softDeadline: this.context.signal})
    let index = 0
    for await (const {open} of this.#open(path, withoutWarnings({...this.context, converter}))) {
      const hits = wanted.get(index)
      if (hits) yield {text: await open(), hits}
      wanted.delete(index++)
      if (wanted.size === 0) return
    }
  }

  #open(path: string, context: TextsContext): AsyncIterable<TextOpener> | [] {
    const file = this.#named(path)
    const format = formatOfFile(file.real)
    return format ? textsIn(file, format, context, this.options.choice) : []
  }

  async *#textsOf(paths: string[]): AsyncGenerator<TextOfFile> {
    for (const path of paths) {
      let index = 0
      try {
        for await (const text of this.#open(path, this.#textsContext)) {
          this.context.softDeadline.throwIfAborted()
          yield {...text, path, index: index++}
        }
      } catch (error) {
        if (this.options.isNamed && index === 0 && !isToolError(error, 'timeout')) throw error
        this.#noteFailure(error, path)
      }
      if (this.stoppedAt !== undefined) return
    }
  }

  async #searchTogether(texts: AsyncIterable<TextOfFile> | TextOfFile[]): Promise<void> {
    const fed: Searched[] = []
    let failure: unknown
    const input = Readable.from(
      this.#feed(texts, fed, (error) => {
        failure = error
      }),
      {highWaterMark: 1},
    )
    let position = 0
    for await (const hits of this.options.engine.locateIn(input)) {
      for (const hit of hits) {
        while ((fed[position + 1]?.linesBefore ?? Number.POSITIVE_INFINITY) < hit.line) position++
        const text = fed[position] as Searched
        if (text.count++ < this.options.maxHits)
          text.hits.push({...hit, line: hit.line - text.linesBefore, lastLine: hit.lastLine - text.linesBefore})
      }
    }
    if (failure) throw failure
    for (const text of fed) if (text.count > 0 && !text.hasFailed) this.#searched.push(text)
  }

  /** Notes each text in `fed` before its first line goes out. An error would be lost on its way into the engine. */
  async *#feed(
    texts: AsyncIterable<TextOfFile> | TextOfFile[],
    fed: Searched[],
    onFailure: (error: unknown) => void,
  ): AsyncGenerator<string> {
    let lines = 0
    try {
      for await (const text of texts) {
        const searched: Searched = {
          path: text.path,
          index: text.index,
          isVoid: text.isVoid,
          linesBefore: lines,
          count: 0,
          hits: [],
        }
        fed.push(searched)
        for await (const chunk of this.#chunksOf(text, searched)) {
          lines += countLineFeeds(chunk)
          yield chunk
        }
      }
    } catch (error) {
      onFailure(error)
    }
  }

  /** Whatever happens, the last one ends a line. */
  async *#chunksOf({open, isMember}: TextOpener, searched: Searched): AsyncGenerator<string> {
    let endsLine = true
    try {
      const {shown, source, leftOut, breaksLines = false} = await open()
      this.hasBrokenLines ||= breaksLines
      if (leftOut.length > 0) this.#partlyRead.push(`${inline(shown)} (${clip(leftOut.join('; '), 200)})`)
      if (source.encoding.basis === 'guessed') this.#guesses.push({path: shown, encoding: source.encoding})
      for await (const chunk of source.chunks()) {
        this.context.softDeadline.throwIfAborted()
        if (chunk !== '') endsLine = chunk.endsWith('\n')
        yield chunk
      }
    } catch (error) {
      if (this.options.isNamed && !isMember) throw error
      searched.hasFailed = !isToolError(error, 'timeout')
      this.#noteFailure(error, searched.path)
    }
    if (!endsLine) yield '\n'
  }

  #noteFailure(error: unknown, path: string): void {
    this.context.signal.throwIfAborted()
    if (!(error instanceof ToolError) && systemCode(error) === undefined) throw error
    const {code, message, details} = toToolError(error)
    if (code === 'timeout') this.stoppedAt ??= this.#named(path).shown
    else if (code === 'denied' && error instanceof ToolError) this.context.warn(WITHHELD_WARNING)
    else if (code === 'binary_file' && 'type' in details) this.#binaryMemberCount++
    else this.#failures.add(clip(message, 300))
  }

  #warn(): void {
    const {warn} = this.context
    const more = (amount: number): string => (amount > MAX_NAMED ? `; and ${amount - MAX_NAMED} more` : '')
    const reasons = [...this.#failures].slice(0, MAX_NAMED)
    if (this.failureCount > 0) warn(`Not searched: ${reasons.join('; ')}${more(this.failureCount)}.`)
    if (this.#binaryMemberCount > 0)
      warn(`${count(this.#binaryMemberCount, 'binary file')} inside archives could not be searched.`)
    if (this.#partlyRead.length > 0) {
      const named = this.#partlyRead.slice(0, MAX_NAMED).join(', ')
      warn(`The converted text lacks parts of ${named}${more(this.#partlyRead.length)}.`)
    }
    warnOfEncodings(this.#guesses, this.options.choice, warn)
  }

  #named(path: string): NamedPath {
    const real = absoluteIn(this.options.scope, path)
    return {real, shown: this.context.boundary.show(real)}
  }
}
