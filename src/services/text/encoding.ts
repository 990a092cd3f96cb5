// `chooseEncoding` is the one place that decides how bytes become text, for every tool that reads, searches or changes.
import {isAscii, isUtf8} from 'node:buffer'
import {readByteOrderMark} from '../../base/byte-order-mark.ts'
import {BINARY_SAMPLE_BYTES, hasStrayNuls, isPdf, looksBinary, startsAsUtf8} from './binary.ts'
import {type Codec, codecFor, decodeAll, UTF8} from './codec.ts'
import {COOKIE_REACH, readCodingCookie} from './coding-cookie.ts'
import {guessEncoding, guessWideEncoding} from './guess.ts'

/** How much of a file decides its encoding and its line ending. */
export const HEAD_BYTES = 4 * 1024 * 1024

const ISO_2022_ESCAPE = /\x1b\$[@AB()]/

/** What a call says in its `encoding` argument. A tool without that argument passes no choice at all. */
export interface EncodingChoice {
  /** Undefined if the argument was left out. */
  codec?: Codec
  /** It was named as UTF-16 or UTF-32, so a byte order mark decides the order. */
  leavesOrderOpen?: boolean
  /** A new file is to start with a byte order mark. */
  wantsMark?: boolean
  /** The call covers many files, and does not mean those among them that have a mark or are UTF-8. */
  isForMany?: boolean
  /** UTF-8 with a stray NUL is to be read as text. */
  allowsStrayNuls?: boolean
}

/** How one file is read, and on what grounds. */
export interface Encoding {
  codec: Codec
  /** The length of the byte order mark that the file starts with. */
  bomLength: number
  /** `evident` is UTF-8 that nobody had to name. */
  basis: 'named' | 'declared' | 'evident' | 'guessed'
  /** The encoding that its cookie names, if iconv-lite lacks that. */
  unknownCookie?: string
  /** The encoding that it seems to be in, if iconv-lite lacks that. It is then read as UTF-8. */
  undecodable?: string
  /** It is read as something else, though it is valid UTF-8 beyond ASCII, which is rarely by chance. */
  isAlsoUtf8?: boolean
}

export interface ByteSample {
  size: number
  /** The first `HEAD_BYTES`, or all that there is. */
  head: Buffer
  /** The last bytes, for a source that is longer than its head and can seek. */
  tail?(length: number): Buffer
}

export const PLAIN_UTF8: Encoding = {codec: UTF8, bomLength: 0, basis: 'evident'}

export const sampleOf = (bytes: Buffer): ByteSample => ({
  size: bytes.length,
  head: bytes.subarray(0, HEAD_BYTES),
  tail: (length) => bytes.subarray(-length),
})

/** The call's choice, else what the file declares, else a guess. Undefined for bytes that are not text. */
export async function chooseEncoding(sample: ByteSample, choice: EncodingChoice = {}): Promise<Encoding | undefined> {
  if (isPdf(sample.head)) return undefined
  const marked = await markedEncoding(sample.head)
  if (choice.allowsStrayNuls && !marked && !choice.codec && hasStrayNuls(sample.head)) return PLAIN_UTF8
  if (choice.codec && !choice.isForMany) return namedEncoding(sample, choice.codec, choice, marked)
  if (marked) return marked
  const named = choice.codec && !isPlainUtf8(sample) && namedEncoding(sample, choice.codec, choice)
  if (named) return named

  if (looksBinary(sample.head)) {
    const name = await guessWideEncoding(sample.head, BINARY_SAMPLE_BYTES)
    const wide = name === undefined ? undefined : await guessedEncoding(name)
    return wide && !holdsNul(sample, wide.codec) ? wide : undefined
  }
  const cookie = cookieOf(sample)
  const declared = cookie !== undefined && (await codecFor(cookie))
  if (declared) return {codec: declared, bomLength: 0, basis: 'declared', isAlsoUtf8: isAlsoUtf8(sample, declared)}
  const found = isPlainUtf8(sample) ? PLAIN_UTF8 : await guessedEncoding(await guessEncoding(sample.head))
  return {...found, unknownCookie: cookie}
}

/** Such bytes need no guess. ISO-2022 is valid UTF-8 too, but is given away by the escape that leaves ASCII. */
export function isPlainUtf8({head, size}: ByteSample): boolean {
  if (head.subarray(0, BINARY_SAMPLE_BYTES).includes(0)) return false
  if (isAscii(head)) return !(head.includes('\x1b$') && ISO_2022_ESCAPE.test(head.toString('latin1')))
  return size > head.length ? startsAsUtf8(head) : isUtf8(head)
}

/** The encoding that an Emacs cookie names, whether or not there is a codec for it. */
export function cookieOf({head, size, tail}: ByteSample): string | undefined {
  const end = size > head.length ? tail?.(COOKIE_REACH) : head.subarray(-COOKIE_REACH)
  return readCodingCookie(head.toString('latin1', 0, COOKIE_REACH), end?.toString('latin1') ?? '')
}

/** Whether the call names this codec. UTF-16 and UTF-32 by themselves stand for either byte order. */
export const isChosen = ({name}: Codec, {codec, leavesOrderOpen}: EncodingChoice): boolean =>
  codec?.name === (leavesOrderOpen ? name.replace(/be$/, 'le') : name)

async function markedEncoding(head: Buffer): Promise<Encoding | undefined> {
  const mark = readByteOrderMark(head)
  return mark && {codec: (await codecFor(mark.name)) as Codec, bomLength: mark.length, basis: 'declared'}
}

/** Naming an encoding does not make text of a binary file. */
function namedEncoding(
  sample: ByteSample,
  codec: Codec,
  choice: EncodingChoice,
  marked?: Encoding,
): Encoding | undefined {
  if (marked && isChosen(marked.codec, choice)) return {...marked, basis: 'named'}
  if (holdsNul(sample, codec)) return undefined
  return {codec, bomLength: 0, basis: 'named', isAlsoUtf8: isAlsoUtf8(sample, codec)}
}

async function guessedEncoding(name: string): Promise<Encoding> {
  const codec = await codecFor(name)
  if (codec === UTF8) return PLAIN_UTF8
  return codec ? {codec, bomLength: 0, basis: 'guessed'} : {...PLAIN_UTF8, undecodable: name}
}

const holdsNul = ({head}: ByteSample, codec: Codec): boolean =>
  decodeAll(codec, head.subarray(0, BINARY_SAMPLE_BYTES)).includes('\0')

const isAlsoUtf8 = (sample: ByteSample, codec: Codec): boolean =>
  codec !== UTF8 && !isAscii(sample.head) && isPlainUtf8(sample)
