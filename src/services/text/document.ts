import {readFileSync, statSync} from 'node:fs'
import {ToolError, toToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../access/boundary.ts'
import type {Bridge} from '../emacs/bridge.ts'
import type {BufferPlace} from '../emacs/buffers.ts'
import {type LiveBuffer, readBuffer} from '../emacs/buffers.ts'
import type {UnsavedFiles} from '../emacs/unsaved.ts'
import {ByteWriter} from './byte-writer.ts'
import {type Codec, decodeAll, type Encoding, UTF8} from './encoding.ts'
import {decodeText, HEAD_BYTES, refuseIfKey, type TextSource} from './source.ts'
import type {Splice} from './splices.ts'
import {asView, splicesBetween} from './splices.ts'

const MAX_BYTES = 100 * 1024 * 1024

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
  codec: Codec
  /** It has no line feed, and so its lines end in carriage returns. */
  isCrOnly: boolean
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
    this.raw = decodeAll(format.codec, bytes.subarray(format.encoding.bomLength))
    this.view = this.raw.replaceAll(format.isCrOnly ? '\r' : '\r\n', '\n')
  }

  /** The text of a file, which while that has unsaved changes is the text of its buffer. */
  static async open(path: NamedPath, context: EditContext): Promise<Document> {
    const buffer = await context.unsaved.bufferToChange(path.real)
    if (buffer) return Document.openBuffer(buffer, path, context)
    refuseIfLarge(path, statSync(path.real).size)
    return Document.of(path, readFileSync(path.real), context)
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
    const format = {encoding: {name: 'utf-8', bomLength: 0}, codec: UTF8, isCrOnly: false}
    return new Document(path, Buffer.from(text), format, buffer)
  }

  static async of(path: NamedPath, bytes: Buffer, context: Confinement): Promise<Document> {
    const {encoding, codec, lineEnding} = await sourceOf(path, bytes, context)
    return new Document(path, bytes, {encoding, codec, isCrOnly: lineEnding === 'cr'})
  }

  static empty(path: NamedPath, name: string, codec: Codec): Document {
    return new Document(path, Buffer.alloc(0), {encoding: {name, bomLength: 0}, codec, isCrOnly: false})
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
    const {codec, encoding} = this.format
    const output = new ByteWriter(this.bytes.length)
    let [offset, byte, copied] = [0, encoding.bomLength, 0]
    const byteAt = (target: number): number => {
      byte = this.#skip(this.raw.slice(offset, target), byte)
      offset = target
      return byte
    }
    let encoded = {text: '', bytes: this.#encode('')}
    for (const {start, end, text} of splices) {
      const [first, last] = [byteAt(start), byteAt(end)]
      if (decodeAll(codec, this.bytes.subarray(first, last)) !== this.raw.slice(start, end)) throw this.#cannotPlace()
      if (text !== encoded.text) encoded = {text, bytes: this.#encode(text)}
      output.write(this.bytes, copied, first)
      output.write(encoded.bytes)
      refuseIfLarge(this.path, output.length)
      copied = last
    }
    if (byteAt(this.raw.length) !== this.bytes.length && !this.#endsInFragment(byte)) throw this.#cannotPlace()
    output.write(this.bytes, copied)
    refuseIfLarge(this.path, output.length)
    return new Document(this.path, output.bytes, this.format, this.buffer)
  }

  /** An overwrite is an edit of what differs, so the encoding, the mark and the line ends all stay. */
  rewrite(text: string): Document {
    const wanted = this.adaptLineEnds(this.hasBom ? text.replace(/^\ufeff/, '') : text)
    return this.edit(splicesBetween(this.view, wanted))
  }

  /** New text gets the file's line ends. Where the file has none yet, it keeps its own. */
  adaptLineEnds(text: string): string {
    return this.view.includes('\n') ? asView(text) : text
  }

  /** Refuses text that the next read would show otherwise, as when an edit changes a coding cookie. */
  async checked(context: Confinement): Promise<Document> {
    if (this.buffer) return this
    const {path, bytes, raw, format} = this
    const reread = await sourceOf(path, bytes, context).catch((error: unknown) => {
      context.warn(`No tool will be able to read or edit it: ${toToolError(error).message}.`)
    })
    if (!reread || reread.encoding.name === format.encoding.name || raw.includes('\ufffd')) return this
    if (decodeAll(reread.codec, bytes.subarray(reread.encoding.bomLength)) === raw) return this
    const message = `${inline(path.shown)} is in ${format.encoding.name}, but would then be read as ${reread.encoding.name}, and be garbled`
    throw new ToolError(
      'invalid_input',
      message,
      'An edit keeps the encoding. To convert a file, write a new one with its text.',
    )
  }

  *#toRaw(splices: Iterable<Splice>): Generator<Splice> {
    const {raw} = this
    let [dropped, nextPair, nextFeed] = [0, this.format.isCrOnly ? -1 : raw.indexOf('\r\n'), raw.indexOf('\n')]
    const rawOffset = (offset: number): number => {
      for (; nextPair !== -1 && nextPair - dropped < offset; nextPair = raw.indexOf('\r\n', nextPair + 2)) dropped++
      return offset + dropped
    }
    const lastFeed = raw.lastIndexOf('\n')
    for (const splice of splices) {
      const [start, end] = [rawOffset(splice.start), rawOffset(splice.end)]
      if (nextFeed !== -1 && nextFeed < start) nextFeed = raw.indexOf('\n', start)
      const ending = this.format.isCrOnly
        ? '\r'
        : raw[(nextFeed === -1 ? lastFeed : nextFeed) - 1] === '\r'
          ? '\r\n'
          : '\n'
      yield {start, end, text: ending === '\n' ? splice.text : splice.text.replaceAll('\n', ending)}
    }
  }

  /** The position after the bytes that decode to this text. U+FFFD stands for as many as decode to just one. */
  #skip(text: string, from: number): number {
    const {codec} = this.format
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
    return position < this.bytes.length && decodeAll(this.format.codec, this.bytes.subarray(position)) === ''
  }

  #encode(text: string): Buffer {
    const {codec, encoding} = this.format
    const bytes = codec.encode(text)
    if (decodeAll(codec, bytes) === text && (encoding.name.startsWith('utf') || !text.includes('\ufffd'))) return bytes
    const lost = [...new Set(text)].find(
      (character) => character === '\ufffd' || decodeAll(codec, codec.encode(character)) !== character,
    )
    const message = `${inline(this.path.shown)} is in ${encoding.name}, which cannot hold ${JSON.stringify(lost)}`
    throw new ToolError(
      'invalid_input',
      message,
      'Write it another way, or ask the user to convert the file to UTF-8.',
      {encoding: encoding.name},
    )
  }

  #cannotPlace(): ToolError {
    const message = `${inline(this.path.shown)} is not sound ${this.format.encoding.name}, so an edit could damage it`
    return new ToolError('failed', message, 'Ask the user to convert the file to UTF-8.')
  }
}

function sourceOf(path: NamedPath, bytes: Buffer, context: Confinement): Promise<TextSource> {
  const tail = (length: number): Buffer => bytes.subarray(-length)
  return decodeText({path, size: bytes.length, head: bytes.subarray(0, HEAD_BYTES), tail, async *rest() {}}, context)
}

function refuseIfLarge({shown}: NamedPath, size: number): void {
  if (size <= MAX_BYTES) return
  const message = `${inline(shown)} is, or would become, larger than the 100 MiB that can be edited`
  throw new ToolError('too_large', message, 'Ask the user to make this change.', {limit: MAX_BYTES})
}
