import {isUtf8} from 'node:buffer'
import {StringDecoder} from 'node:string_decoder'

export interface Encoding {
  name: string
  /** The length of the byte order mark that the file starts with. */
  bomLength: number
}

export interface Codec {
  decoder(): {write(bytes: Buffer): string; end(): string | undefined}
  encode(text: string): Buffer
  byteLength(text: string): number
}

const BOMS = [
  ['efbbbf', 'utf-8'],
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const

const BINARY_SAMPLE_BYTES = 8000

export const UTF8: Codec = {
  decoder: () => new StringDecoder(),
  encode: (text) => Buffer.from(text),
  byteLength: (text) => Buffer.byteLength(text),
}

/** Matches in bytes that were read as Latin-1. */
export const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/g

/** Undefined for an unknown encoding. Node's own decoder is not used: Node 20 gets Windows-1252 wrong. */
export async function codecFor(name: string): Promise<Codec | undefined> {
  if (name === 'utf-8') return UTF8
  const {default: iconv} = await import('iconv-lite')
  if (!iconv.encodingExists(name) || /^(base64|hex)$/.test(name)) return undefined
  const encode = (text: string): Buffer => iconv.encode(text, name)
  return {decoder: () => iconv.getDecoder(name, {stripBOM: false}), encode, byteLength: (text) => encode(text).length}
}

export function decodeAll(codec: Codec, bytes: Buffer): string {
  const decoder = codec.decoder()
  return decoder.write(bytes) + (decoder.end() ?? '')
}

/** A Unicode encoding that shows in the first bytes: by its mark, or as UTF-16 by a zero in every other byte. */
export function evidentEncoding(start: Buffer): Encoding | undefined {
  const opening = start.toString('hex', 0, 4)
  const [mark, name] = BOMS.find(([hex]) => opening.startsWith(hex)) ?? []
  if (mark && name) return {name, bomLength: mark.length / 2}

  const sample = start.subarray(0, Math.min(start.length, BINARY_SAMPLE_BYTES) & ~1)
  if (sample.length < 4 || !sample.includes(0)) return undefined
  const readsAsText = (text: string): boolean =>
    !/[\0-\x08\x0e-\x1a]/.test(text) && text.replace(/[^\t\n\r -~]/g, '').length > text.length / 2
  if (readsAsText(sample.toString('utf16le'))) return {name: 'utf-16le', bomLength: 0}
  if (readsAsText(Buffer.from(sample).swap16().toString('utf16le'))) return {name: 'utf-16be', bomLength: 0}
  return undefined
}

export const isPdf = (start: Buffer): boolean => start.toString('latin1', 0, 5) === '%PDF-'

export function looksBinary(start: Buffer): boolean {
  const sample = start.toString('latin1', 0, BINARY_SAMPLE_BYTES)
  if (sample.includes('\0') || isPdf(start)) return true
  const controls = sample.match(/[\x01-\x06\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0
  return controls > sample.length / 20 && !isUtf8(wholeCharacters(start))
}

/** UTF-8 with a few stray bytes is still UTF-8: as Windows-1252, all of its other accents would be garbled. */
export function likeliestEncoding(start: Buffer, isWhole: boolean): 'utf-8' | 'windows-1252' {
  const bytes = isWhole ? start : wholeCharacters(start)
  if (isUtf8(bytes)) return 'utf-8'
  const text = bytes.toString('latin1')
  const rest = text.replace(UTF8_SEQUENCE, '')
  const strayBytes = rest.replace(/[\0-\x7f]+/g, '').length
  return text.length - rest.length >= 2 * strayBytes ? 'utf-8' : 'windows-1252'
}

/** Without the start of a UTF-8 character that the end of the buffer cuts through. */
export function wholeCharacters(bytes: Buffer): Buffer {
  const end = bytes.toString('latin1', Math.max(0, bytes.length - 3))
  const [cut = ''] = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/.exec(end) ?? []
  return bytes.subarray(0, bytes.length - cut.length)
}
