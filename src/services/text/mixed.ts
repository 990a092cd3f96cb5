import {isUtf8} from 'node:buffer'
import {type Codec, codecFor, UTF8_SEQUENCE, wholeCharacters} from './encoding.ts'

const SEQUENCE_OR_STRAY = new RegExp(`${UTF8_SEQUENCE.source}|[\\x80-\\xff]`, 'g')

/** Decodes output that quotes files of several encodings, as a patch does: what is not UTF-8 is Windows-1252. */
export async function* decodeMixed(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let carried: Buffer = Buffer.alloc(0)
  for await (const chunk of chunks) {
    const bytes = carried.length === 0 ? chunk : Buffer.concat([carried, chunk])
    const whole = wholeCharacters(bytes)
    carried = bytes.subarray(whole.length)
    yield await decode(whole)
  }
  yield await decode(carried)
}

async function decode(bytes: Buffer): Promise<string> {
  if (isUtf8(bytes)) return bytes.toString()
  const legacy = ((await codecFor('windows-1252')) as Codec).decoder()
  return bytes.toString('latin1').replace(SEQUENCE_OR_STRAY, (found) => {
    const character = Buffer.from(found, 'latin1')
    return isUtf8(character) ? character.toString() : legacy.write(character)
  })
}
