// undici's own interceptor is not used: it cannot read deflate without a zlib header, which servers do send, and it
// prints a warning that it is experimental.
import {pipeline, Readable, type Transform} from 'node:stream'
import {createBrotliDecompress, createGunzip, createInflate, createInflateRaw} from 'node:zlib'
import {ToolError} from '../../base/errors.ts'
import {clip} from '../../base/wording.ts'

/** Some servers put these in the header, though they have compressed nothing. */
const NOT_COMPRESSED = ['identity', 'none', 'utf-8']

/** Undoes what a `Content-Encoding` header lists, in pieces, so that the reader can stop at its limit on size. */
export function decompress(body: AsyncIterable<Buffer>, contentEncoding = ''): AsyncIterable<Buffer> {
  const codings = contentEncoding.toLowerCase().match(/[\w-]+/g) ?? []
  return codings.filter((coding) => !NOT_COMPRESSED.includes(coding)).reduceRight(undoCoding, body)
}

async function* undoCoding(source: AsyncIterable<Buffer>, coding: string): AsyncGenerator<Buffer> {
  const chunks = source[Symbol.asyncIterator]()
  const first = await chunks.next()
  if (first.done) return
  async function* all(): AsyncGenerator<Buffer> {
    yield first.value
    yield* {[Symbol.asyncIterator]: () => chunks}
  }
  yield* pipeline(Readable.from(all()), decompressorFor(coding, first.value), () => {})
}

function decompressorFor(coding: string, start: Buffer): Transform {
  if (coding === 'gzip' || coding === 'x-gzip') return createGunzip()
  if (coding === 'br') return createBrotliDecompress()
  if (coding !== 'deflate') {
    throw new ToolError(
      'failed',
      `The server compressed its answer with ${clip(coding, 20)}, which was not asked for`,
      'Try another source.',
    )
  }
  const hasZlibHeader = (start.readUInt8() & 0x0f) === 8
  return hasZlibHeader ? createInflate() : createInflateRaw()
}
