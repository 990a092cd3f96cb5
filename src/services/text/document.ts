import {isUtf8} from 'node:buffer'
import {readFileSync, statSync} from 'node:fs'
import {ToolError, toToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {BEYOND_ASCII} from '../../base/unicode.ts'
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../access/boundary.ts'
import type {Bridge} from '../emacs/bridge.ts'
import {readBuffer} from '../emacs/buffers.ts'
import type {BufferPlace, LiveBuffer} from '../emacs/shapes.ts'
import type {UnsavedFiles} from '../emacs/unsaved.ts'
import {ByteWriter} from './byte-writer.ts'
import {decodeAll, isWide, UTF8} from './codec.ts'
import {refuseIfGuessIsTooWeak, refuseIfMostlyUtf8} from './doubtful-guess.ts'
import {type Encoding, type EncodingChoice, HEAD_BYTES, PLAIN_UTF8, sampleOf} from './encoding.ts'
import {encodingRemedy, laterBytesNotice} from './encoding-notices.ts'
import {type LineEnding, withLineFeeds} from './line-ends.ts'
import {decodeText, refuseIfKey, type TextSource, warnIfChoiceIsUnused, withoutWarnings} from './source.ts'
import {type Splice, splicesBetween} from './splices.ts'

/** The largest file that a change may read or write. */
export const MAX_FILE_BYTES = 100 * 1024 * 1024

/** The bytes of a file, and their text as the diff shows it: with its byte order mark and its own line ends. */
export interface Content {
  bytes: Buffer
  text: string
  /** It is the text of this buffer, where a change of it then belongs. */
  buffer?: BufferPlace
}

/** What it takes to open a text for a change, which goes into its buffer while that is unsaved. */
export interface EditContext extends Confinement {
  bridge: Bridge
  unsaved: UnsavedFiles
}

interface TextFormat {
  encoding: Encoding
  lineEnding?: LineEnding
  /** That of the call which opened it. */
  choice?: EncodingChoice
}

/** A file's bytes with their text. An edit names places in the text, and every byte outside them is copied as it is. */
export class Document implements Content {
  /** With its own line ends, and without its byte order mark. */
  readonly raw: string
  /** As read_file shows it: each line ends in a line feed. */
  readonly view: string

  private constructor(
    readonly path: NamedPath,
    readonly bytes: Buffer,
    private readonly format: TextFormat,
    readonly buffer?: BufferPlace,
  ) {
    this.raw = decodeAll(format.encoding.codec, bytes.subarray(format.encoding.bomLength))
    this.view = withLineFeeds(this.raw, format.lineEnding)
  }

  /** The text of a file, which while that has unsaved changes is the text of its buffer. */
  static async open(path: NamedPath, context: EditContext, choice?: EncodingChoice): Promise<Document> {
    const buffer = await context.unsaved.bufferToChange(path.real)
    if (buffer) {
      warnIfChoiceIsUnused(path, choice, context.warn)
      return Document.openBuffer(buffer, path, context)
    }
    refuseIfLarge(path, statSync(path.real).size)
    return Document.of(path, readFileSync(path.real), context, choice)
  }

  /** For a buffer without a file, `path.real` is empty. */
  static async openBuffer(
    buffer: LiveBuffer,
    path: NamedPath,
    context: Pick<EditContext, 'boundary' | 'bridge'>,
  ): Promise<Document> {
    const {name, file, folder} = buffer
    const {text} = await readBuffer(context.bridge, buffer)
    refuseIfKey(text, path, context.boundary)
    return Document.inBuffer({name, file, folder, path: path.real || null}, path, text)
  }

  static inBuffer(buffer: BufferPlace, path: NamedPath, text: string): Document {
    return new Document(path, Buffer.from(text), {encoding: PLAIN_UTF8}, buffer)
  }

  static async of(path: NamedPath, bytes: Buffer, context: Confinement, choice?: EncodingChoice): Promise<Document> {
    const {encoding, lineEnding} = await sourceOf(path, bytes, context, choice)
    const document = new Document(path, bytes, {encoding, lineEnding, choice})
    if (bytes.length > HEAD_BYTES) refuseIfKey(document.raw, path, context.boundary)
    if (document.turnsInvalidLater) context.warn(laterBytesNotice(path.shown, choice))
    return document
  }

  /** A file without text yet. It has a byte order mark if the choice wants one. */
  static empty(path: NamedPath, {codec, basis}: Pick<Encoding, 'codec' | 'basis'>, choice?: EncodingChoice): Document {
    const mark = codec.encode(choice?.wantsMark ? '\ufeff' : '')
    return new Document(path, mark, {encoding: {codec, basis, bomLength: mark.length}, choice})
  }

  get encoding(): Encoding {
    return this.format.encoding
  }

  /** It was taken for UTF-8 by its start, but the rest is not. */
  get turnsInvalidLater(): boolean {
    return this.encoding.basis === 'evident' && this.bytes.length > HEAD_BYTES && !isUtf8(this.bytes)
  }

  /** As it was when the file was opened. */
  get lineEnding(): LineEnding | undefined {
    return this.format.lineEnding
  }

  /** Its name, for the question that the user approves and for the answer. */
  get title(): string {
    const {basis, codec} = this.encoding
    return inline(this.path.shown) + (basis === 'guessed' ? ` (whose encoding, ${codec.name}, is a guess)` : '')
  }

  get text(): string {
    return this.hasBom ? `\ufeff${this.raw}` : this.raw
  }

  get hasBom(): boolean {
    return this.format.encoding.bomLength > 0
  }

  /** Applies splices of the view, given in order. A new line ends as the one does in which it starts. */
  edit(splices: Iterable<Splice>): Document {
    return this.editRaw(this.#toRaw(splices))
  }

  /** The same for splices of the raw text, whose line ends are taken literally. */
  editRaw(splices: Iterable<Splice>): Document {
    const {codec, bomLength, undecodable} = this.encoding
    if (undecodable) throw this.#cannotDecode(undecodable)
    const output = new ByteWriter(this.bytes.length)
    const reached = {offset: 0, byte: bomLength}
    /** Moves on through the text and the bytes together, and makes sure that it stops between two characters. */
    const byteAt = (offset: number): number => {
      const text = this.raw.slice(reached.offset, offset)
      const byte = this.#skip(text, reached.byte)
      if (codec !== UTF8 && decodeAll(codec, this.bytes.subarray(reached.byte, byte)) !== text)
        throw this.#cannotPlace()
      reached.offset = offset
      reached.byte = byte
      return byte
    }
    let copied = 0
    let isGuessUnchecked = this.encoding.basis === 'guessed'
    let expectedLength = this.raw.length
    let encoded = {text: '', bytes: this.#encode('')}
    for (const {start, end, text} of splices) {
      if (isGuessUnchecked && BEYOND_ASCII.test(text + this.raw.slice(start, end))) {
        refuseIfMostlyUtf8(this, this.format.choice)
        isGuessUnchecked = false
      }
      if (text !== encoded.text) {
        encoded = {text, bytes: this.#encode(text)}
        refuseIfGuessIsTooWeak(this, text, this.format.choice)
      }
      output.write(this.bytes, copied, byteAt(start))
      output.write(encoded.bytes)
      refuseIfLarge(this.path, output.length)
      copied = byteAt(end)
      expectedLength += text.length - (end - start)
    }
    if (byteAt(this.raw.length) !== this.bytes.length && !this.#endsInFragment(reached.byte)) throw this.#cannotPlace()
    output.write(this.bytes, copied)
    refuseIfLarge(this.path, output.length)
    const edited = new Document(this.path, output.bytes, this.format, this.buffer)
    // A stray byte may have joined with its new neighbour to form a character.
    if (edited.raw.length !== expectedLength) throw this.#cannotPlace()
    return edited
  }

  /** An overwrite is an edit of what differs, so the encoding, the mark and the line ends all stay. */
  rewrite(text: string): Document {
    const wanted = this.adaptLineEnds(this.hasBom ? text.replace(/^\ufeff/, '') : text)
    const whole = this.#withoutFragment()
    return whole.edit(splicesBetween(whole.view, wanted))
  }

  /** A file that is overwritten as UTF-16, and was in another encoding, would otherwise keep its odd last byte. */
  #withoutFragment(): Document {
    if (this.encoding.basis !== 'named' || !isWide(this.encoding.codec)) return this
    const excess = this.bytes.length % this.encoding.codec.byteLength(' ')
    return excess === 0 ? this : new Document(this.path, this.bytes.subarray(0, -excess), this.format)
  }

  /** New text gets the file's line ends. Where the file has none yet, it keeps its own. */
  adaptLineEnds(text: string): string {
    return this.view.includes('\n') ? withLineFeeds(text) : text
  }

  /**
   * Makes sure that the next read shows this text. An edit that would garble it, as by changing a coding cookie, is
   * refused. One that only changes the guess, or whose caller names the encoding, goes ahead with a warning.
   */
  async checked(context: Confinement): Promise<Document> {
    if (this.buffer) return this
    const {path, bytes, raw} = this
    const {codec, basis} = this.encoding
    const name = inline(path.shown)
    const remedy = encodingRemedy(this.format.choice)
    let next: Encoding
    try {
      next = (await sourceOf(path, bytes, withoutWarnings(context))).encoding
    } catch (error) {
      const {code, message} = toToolError(error)
      if (code === 'binary_file' && isWide(codec) && !raw.includes('\0'))
        context.warn(`${name} is in ${codec.name}, but will be taken for binary. To read it, ${remedy}.`)
      else context.warn(`No tool will be able to read or edit it: ${message}.`)
      return this
    }
    if (next.codec.name === codec.name || raw.includes('\ufffd')) return this
    if (decodeAll(next.codec, bytes.subarray(next.bomLength)) === raw) return this
    if (basis === 'named' || (basis === 'guessed' && next.basis === 'guessed')) {
      const taken = next.basis === 'guessed' ? 'guessed to be' : 'read as'
      context.warn(
        `${name} is written as ${codec.name}, but will be ${taken} ${next.codec.name}. From now on, ${remedy}.`,
      )
      return this
    }
    const message = `${name} is in ${codec.name}, but would then be read as ${next.codec.name}, and be garbled`
    const hint = 'An edit keeps the encoding. To convert a file, write a new one with its text.'
    throw new ToolError('invalid_input', message, hint + this.#adviceOnGuess())
  }

  *#toRaw(splices: Iterable<Splice>): Generator<Splice> {
    const {raw} = this
    const isCrOnly = this.format.lineEnding === 'cr'
    let droppedReturns = 0
    let nextPair = isCrOnly ? -1 : raw.indexOf('\r\n')
    const rawOffset = (offset: number): number => {
      while (nextPair !== -1 && nextPair - droppedReturns < offset) {
        droppedReturns++
        nextPair = raw.indexOf('\r\n', nextPair + 2)
      }
      return offset + droppedReturns
    }
    const lastFeed = raw.lastIndexOf('\n')
    let nextFeed = raw.indexOf('\n')
    const lineEndAt = (offset: number): string => {
      if (isCrOnly) return '\r'
      if (nextFeed !== -1 && nextFeed < offset) nextFeed = raw.indexOf('\n', offset)
      return raw[(nextFeed === -1 ? lastFeed : nextFeed) - 1] === '\r' ? '\r\n' : '\n'
    }
    for (const splice of splices) {
      const start = rawOffset(splice.start)
      const end = rawOffset(splice.end)
      const ending = lineEndAt(start)
      yield {start, end, text: ending === '\n' ? splice.text : splice.text.replaceAll('\n', ending)}
    }
  }

  /** The position after the bytes that decode to this text. U+FFFD stands for as many as decode to just one. */
  #skip(text: string, from: number): number {
    const {codec} = this.encoding
    let position = from
    for (const [index, sound] of text.split('\ufffd').entries()) {
      const isOne = (length: number): boolean =>
        position + length <= this.bytes.length &&
        decodeAll(codec, this.bytes.subarray(position, position + length)) === '\ufffd'
      if (index > 0) position += [4, 3, 2].find(isOne) ?? 1
      position += codec.byteLength(sound)
    }
    return position
  }

  /** A decoder may drop the odd last byte of UTF-16. */
  #endsInFragment(position: number): boolean {
    return position < this.bytes.length && decodeAll(this.encoding.codec, this.bytes.subarray(position)) === ''
  }

  #encode(text: string): Buffer {
    const {codec} = this.encoding
    const bytes = codec.encode(text)
    if (decodeAll(codec, bytes) === text && (codec.name.startsWith('utf') || !text.includes('\ufffd'))) return bytes
    const lost = [...new Set(text)].find(
      (character) => character === '\ufffd' || decodeAll(codec, codec.encode(character)) !== character,
    )
    const message = `${inline(this.path.shown)} is in ${codec.name}, which cannot hold ${JSON.stringify(lost)}`
    const hint = `Write it another way, or ask the user to convert the file to UTF-8.${this.#adviceOnGuess()}`
    throw new ToolError('invalid_input', message, hint, {encoding: codec.name})
  }

  #cannotPlace(): ToolError {
    const message = `${inline(this.path.shown)} is not sound ${this.encoding.codec.name}, so an edit could damage it`
    return new ToolError('failed', message, `Ask the user to convert the file to UTF-8.${this.#adviceOnGuess()}`)
  }

  /** In ISO-2022, every character beyond ASCII is made of bytes that look like ASCII. */
  #cannotDecode(name: string): ToolError {
    const message = `${inline(this.path.shown)} seems to be in ${name}, so an edit could split a character`
    const otherwise = this.format.choice ? ' To edit its bytes as they are shown, pass encoding utf-8.' : ''
    return new ToolError('failed', message, `Ask the user to convert the file to UTF-8.${otherwise}`)
  }

  #adviceOnGuess(): string {
    if (this.encoding.basis !== 'guessed') return ''
    return ` But ${this.encoding.codec.name} is a guess; if it is wrong, ${encodingRemedy(this.format.choice)}.`
  }
}

const sourceOf = (path: NamedPath, bytes: Buffer, context: Confinement, choice?: EncodingChoice): Promise<TextSource> =>
  decodeText({...sampleOf(bytes), path, async *rest() {}}, context, choice)

function refuseIfLarge({shown}: NamedPath, size: number): void {
  if (size <= MAX_FILE_BYTES) return
  const message = `${inline(shown)} is, or would become, larger than the 100 MiB that can be edited`
  throw new ToolError('too_large', message, 'Ask the user to make this change.', {limit: MAX_FILE_BYTES})
}
