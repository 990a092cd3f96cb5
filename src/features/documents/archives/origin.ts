import {closeSync, createReadStream, fstatSync, readSync} from 'node:fs'
import {Readable} from 'node:stream'
import {openForReading} from '../../../services/text/file.ts'

/** Where some bytes lie: the real path of a file, or memory, as for a download or a member of an archive. */
export type ByteOrigin = string | Uint8Array

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

export const streamOf = (origin: ByteOrigin, signal?: AbortSignal): Readable =>
  typeof origin === 'string'
    ? createReadStream(origin, {fd: openForReading(origin), signal}).on('error', () => {})
    : Readable.from([asBuffer(origin)])

export interface RandomAccess {
  size: number
  slice(start: number, end: number): Buffer
  close(): void
}

/** For a format with an index, of which only the parts that are needed are read. */
export function openRandomAccess(origin: ByteOrigin): RandomAccess {
  if (typeof origin !== 'string')
    return {size: origin.length, slice: (start, end) => asBuffer(origin).subarray(start, end), close() {}}
  const file = openForReading(origin)
  let isOpen = true
  return {
    size: fstatSync(file).size,
    slice(start, end) {
      const buffer = Buffer.allocUnsafe(end - start)
      // A stream may still read ahead, and by then another file may have this descriptor.
      return buffer.subarray(0, isOpen ? readSync(file, buffer, 0, buffer.length, start) : 0)
    },
    close() {
      isOpen = false
      closeSync(file)
    },
  }
}

export interface Peeked {
  /** At least as many bytes as were asked for, unless that is all. */
  head: Buffer
  isWhole: boolean
  rest: AsyncIterable<Buffer>
  /** For a caller that will not read the rest. */
  close(): Promise<unknown>
}

export async function peek(chunks: AsyncIterable<Buffer>, length: number): Promise<Peeked> {
  const iterator = chunks[Symbol.asyncIterator]()
  const taken: Buffer[] = []
  let size = 0
  while (size < length) {
    const next = await iterator.next()
    if (next.done) break
    taken.push(next.value)
    size += next.value.length
  }
  return {
    head: Buffer.concat(taken),
    isWhole: size < length,
    rest: {[Symbol.asyncIterator]: () => iterator},
    close: async () => iterator.return?.(),
  }
}
