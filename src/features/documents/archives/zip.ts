import {isUtf8} from 'node:buffer'
import {Readable} from 'node:stream'
import {crc32} from 'node:zlib'
import {
  fromRandomAccessReaderPromise,
  getFileNameLowLevel,
  RandomAccessReader,
  type Entry as ZipEntry,
  type ZipFile,
} from 'yauzl'
import {ToolError} from '../../../base/errors.ts'
import {inline} from '../../../base/wording.ts'
import {type ArchiveEntry, damaged, encrypted, expandsTooFar, explainFailure, MAX_EXPANDED_BYTES} from './archive.ts'
import {type ByteOrigin, openRandomAccess, type RandomAccess} from './origin.ts'

/** Names are decoded here, as the library would refuse a whole archive over one that starts with a slash. */
const OPTIONS = {autoClose: false, decodeStrings: false}

const END_RECORD = {signature: 'PK\x05\x06', bytes: 22, reach: 66_000}
const CHUNK_BYTES = 64 * 1024

const FILE_TYPE_BITS = 0o170000
const SYMBOLIC_LINK = 0o120000

export async function* zipEntries(
  origin: ByteOrigin,
  name: string,
  signal?: AbortSignal,
): AsyncGenerator<ArchiveEntry> {
  const zip = await Zip.open(origin, name, signal)
  try {
    yield* zip.entries()
  } finally {
    zip.close()
  }
}

/** Its entries can be read in any order until it is closed. */
export class Zip {
  #expanded = 0

  private constructor(
    private readonly file: ZipFile,
    private readonly bytes: RandomAccess,
    private readonly name: string,
    private readonly signal: AbortSignal | undefined,
  ) {}

  static async open(origin: ByteOrigin, name: string, signal?: AbortSignal): Promise<Zip> {
    const bytes = openRandomAccess(origin)
    try {
      const end = findEnd(bytes)
      if (end === undefined) throw damaged(name, 'its end, which lists its entries, is missing')
      return new Zip(await fromRandomAccessReaderPromise(new ZipBytes(bytes), end, OPTIONS), bytes, name, signal)
    } catch (error) {
      bytes.close()
      throw explainFailure(error, name, signal)
    }
  }

  /** This works once. */
  async *entries(): AsyncGenerator<ArchiveEntry> {
    try {
      for await (const entry of this.file.eachEntry()) {
        this.signal?.throwIfAborted()
        const name = nameOf(entry)
        yield {
          name,
          type: typeOf(entry, name),
          size: entry.uncompressedSize,
          modified: entry.getLastModDate(),
          read: () => this.#read(entry, `${inline(name)} in ${this.name}`),
        }
      }
    } catch (error) {
      throw explainFailure(error, this.name, this.signal)
    }
  }

  close(): void {
    this.bytes.close()
  }

  /** The library stops an entry that grows past its stated size, so that size can be trusted. */
  async *#read(entry: ZipEntry, name: string): AsyncGenerator<Buffer> {
    if (entry.isEncrypted()) throw encrypted(name)
    if (!entry.canDecodeFileData()) {
      const message = `${name} is compressed by method ${entry.compressionMethod}, and only deflate can be read`
      throw new ToolError('binary_file', message, 'Ask the user to unpack it.')
    }
    if (entry.uncompressedSize > MAX_EXPANDED_BYTES) throw expandsTooFar(name)
    this.#expanded += entry.uncompressedSize
    if (this.#expanded > MAX_EXPANDED_BYTES) throw expandsTooFar(this.name)
    let checksum = 0
    try {
      for await (const chunk of await this.file.openReadStreamPromise(entry)) {
        this.signal?.throwIfAborted()
        checksum = crc32(chunk, checksum)
        yield chunk
      }
    } catch (error) {
      throw explainFailure(error, name, this.signal)
    }
    if (checksum !== entry.crc32) throw damaged(name, 'its checksum is wrong')
  }
}

/** Mail and web servers leave bytes after the end of a file. Word ignores them, but the library does not. */
function findEnd({size, slice}: RandomAccess): number | undefined {
  const start = Math.max(0, size - END_RECORD.reach)
  const tail = slice(start, size)
  const at = tail.lastIndexOf(END_RECORD.signature, -END_RECORD.bytes, 'latin1')
  return at === -1 ? undefined : start + at + END_RECORD.bytes + tail.readUInt16LE(at + END_RECORD.bytes - 2)
}

class ZipBytes extends RandomAccessReader {
  constructor(private readonly bytes: RandomAccess) {
    super()
  }

  override _readStreamForRange(start: number, end: number): Readable {
    const {slice} = this.bytes
    function* chunks(): Generator<Buffer> {
      for (let at = start; at < end; at += CHUNK_BYTES) yield slice(at, Math.min(end, at + CHUNK_BYTES))
    }
    return Readable.from(chunks(), {objectMode: false})
  }

  /** Without this, each header of each entry would cost a stream. */
  override read(
    target: Buffer,
    offset: number,
    length: number,
    at: number,
    done: (error: null, read: number) => void,
  ): void {
    setImmediate(done, null, this.bytes.slice(at, at + length).copy(target, offset))
  }
}

/** macOS and Info-ZIP write UTF-8 without the flag that says so. */
const nameOf = ({fileNameRaw, generalPurposeBitFlag, extraFields}: ZipEntry): string =>
  isUtf8(fileNameRaw)
    ? fileNameRaw.toString().replaceAll('\\', '/')
    : getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false)

function typeOf({externalFileAttributes}: ZipEntry, name: string): ArchiveEntry['type'] {
  if (name.endsWith('/')) return 'folder'
  return ((externalFileAttributes >>> 16) & FILE_TYPE_BITS) === SYMBOLIC_LINK ? 'link' : 'file'
}
