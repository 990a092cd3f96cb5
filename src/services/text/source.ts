// All text is read through here, whether it comes from a file, a buffer or git.

import type {Warn} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {byteSize, inline} from '../../base/wording.ts'
import type {Boundary, Confinement} from '../access/boundary.ts'
import {secretError, startsAsPrivateKey} from '../access/secrets.ts'
import {COOKIE_REACH, declaredEncoding} from './coding-cookie.ts'
import {type Codec, codecFor, type Encoding, evidentEncoding, likeliestEncoding, looksBinary, UTF8} from './encoding.ts'

/** How much of a file decides its encoding and its line ending. */
export const HEAD_BYTES = 4 * 1024 * 1024

export interface ByteSource {
  path: NamedPath
  size: number
  /** The first `HEAD_BYTES`, or all that there is. */
  head: Buffer
  /** The last bytes, for a source that is longer than its head and can seek. */
  tail?(length: number): Buffer
  /** All that follows the head. */
  rest(): AsyncIterable<Buffer>
}

export type LineEnding = 'lf' | 'crlf' | 'cr' | 'mixed' | 'none'

export interface TextSource {
  size: number
  encoding: Encoding
  lineEnding: LineEnding
  codec: Codec
  /** Its encoding and line ending then say nothing about a file. */
  isInBuffer?: true
  /** The text from its start, without a byte order mark and with its line ends as they are. */
  chunks(): AsyncIterable<string>
}

export async function decodeText(bytes: ByteSource, context: Confinement): Promise<TextSource> {
  const [encoding, codec] = await detectEncoding(bytes, context.warn)
  const afterBom = bytes.head.subarray(encoding.bomLength)
  const opening = codec.decoder().write(afterBom)
  refuseIfKey(opening, bytes.path, context.boundary)
  return {
    size: bytes.size,
    encoding,
    lineEnding: lineEndingOf(opening),
    codec,
    async *chunks() {
      const decoder = codec.decoder()
      yield decoder.write(afterBom)
      if (bytes.head.length === HEAD_BYTES) for await (const chunk of bytes.rest()) yield decoder.write(chunk)
      yield decoder.end() ?? ''
    },
  }
}

/** Text that Emacs has already decoded. */
export function bufferText(text: string, path: NamedPath, boundary: Boundary): TextSource {
  refuseIfKey(text, path, boundary)
  return {
    size: Buffer.byteLength(text),
    encoding: {name: 'utf-8', bomLength: 0},
    lineEnding: lineEndingOf(text),
    codec: UTF8,
    isInBuffer: true,
    async *chunks() {
      yield text
    },
  }
}

export function refuseIfKey(opening: string, path: NamedPath, boundary: Boundary): void {
  if (startsAsPrivateKey(opening) && !boundary.secrets.excepts(path.real)) throw secretError(path.shown)
}

export async function detectEncoding(bytes: Omit<ByteSource, 'rest'>, warn: Warn): Promise<[Encoding, Codec]> {
  const {head, path} = bytes
  const withCodec = async (encoding: Encoding): Promise<[Encoding, Codec]> => [
    encoding,
    (await codecFor(encoding.name)) as Codec,
  ]
  const evident = evidentEncoding(head)
  if (evident) return withCodec(evident)
  if (looksBinary(head)) throw await binaryFile(inline(path.shown), head, bytes.size)

  const isWhole = head.length < HEAD_BYTES
  const end = isWhole ? head.subarray(-COOKIE_REACH) : bytes.tail?.(COOKIE_REACH)
  const declared = declaredEncoding(head.toString('latin1', 0, COOKIE_REACH), end?.toString('latin1') ?? '')
  if (declared !== undefined) {
    const codec = await codecFor(declared)
    if (codec) return [{name: declared, bomLength: 0}, codec]
    warn(`${inline(path.shown)} declares the coding ${declared}, which gtools lacks; its encoding was guessed.`)
  }
  return withCodec({name: likeliestEncoding(head, isWhole), bomLength: 0})
}

export async function binaryFile(
  name: string,
  head: Buffer,
  size: number | null,
  claimedType?: string,
): Promise<ToolError> {
  const {fileTypeFromBuffer} = await import('file-type')
  const type =
    (await fileTypeFromBuffer(head).catch(() => undefined))?.mime ?? claimedType ?? 'application/octet-stream'
  const message = `${name} is a binary file (${type}${size === null ? '' : `, ${byteSize(size)}`})`
  return new ToolError('binary_file', message, 'It has no text to show. Ask the user to open or convert it.', {
    type,
    size,
  })
}

function lineEndingOf(text: string): LineEnding {
  if (!text.includes('\n')) return text.includes('\r') ? 'cr' : 'none'
  if (!text.includes('\r\n')) return 'lf'
  return /(?<!\r)\n/.test(text) ? 'mixed' : 'crlf'
}
