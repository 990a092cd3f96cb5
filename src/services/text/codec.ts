import {StringDecoder} from 'node:string_decoder'

/** Turns the bytes of one encoding into text, and back. A byte order mark is a character like any other to it. */
export interface Codec {
  /** In lower case, and as the standards spell it where they know it. */
  name: string
  decoder(): {write(bytes: Buffer): string; end(): string | undefined}
  encode(text: string): Buffer
  byteLength(text: string): number
}

/** Node's own, so that an ordinary read loads no library. */
export const UTF8: Codec = {
  name: 'utf-8',
  decoder: () => new StringDecoder(),
  encode: (text) => Buffer.from(text),
  byteLength: (text) => Buffer.byteLength(text),
}

/** iconv-lite has these too, but they are not encodings of text. */
const TRANSFER_CODINGS = /^(base64|hex)$/

/** Undefined for an encoding that iconv-lite lacks. TextDecoder is not used: Node 20 gets Windows-1252 wrong. */
export async function codecFor(name: string): Promise<Codec | undefined> {
  if (name === UTF8.name) return UTF8
  const {default: iconv} = await import('iconv-lite')
  if (!iconv.encodingExists(name) || TRANSFER_CODINGS.test(name.replace(/[^a-z0-9]/g, ''))) return undefined
  const encode = (text: string): Buffer => iconv.encode(text, name)
  return {
    name,
    decoder: () => iconv.getDecoder(name, {stripBOM: false}),
    encode,
    byteLength: (text) => encode(text).length,
  }
}

export function decodeAll(codec: Codec, bytes: Buffer): string {
  const decoder = codec.decoder()
  return decoder.write(bytes) + (decoder.end() ?? '')
}

/** UTF-16 and UTF-32 store even ASCII in several bytes, so git and grep take them for binary. */
export const isWide = ({name}: {name: string}): boolean => /^utf-(16|32)/.test(name)

const EVERY_BYTE = Buffer.from(Array.from({length: 256}, (_, byte) => byte))

/** In such an encoding, a byte that looks like ASCII is never a part of another character. */
export const isSingleByte = (codec: Codec): boolean =>
  !codec.name.startsWith('utf') && decodeAll(codec, EVERY_BYTE).length === EVERY_BYTE.length
