import {isUtf8} from 'node:buffer'
import {readFileSync, type Stats} from 'node:fs'
import {startsAsPrivateKey} from '../../../services/access/secrets.ts'
import {decodeAll} from '../../../services/text/encoding.ts'
import {detectEncoding} from '../../../services/text/source.ts'
import {Source} from './source.ts'

export const MAX_SOURCE_BYTES = 8_000_000

/** A second write within one tick of the file system's clock would not show. */
const CLOCK_TICK_MS = 20

/** A file as it was when it was last looked at. A change makes a new one. */
export class DiskFile {
  readonly #stamp: [inode: number, size: number, changed: number]
  /** Null when it has no text that a model may see. */
  source: Source | null | undefined

  constructor(
    readonly path: string,
    {ino, size, ctimeMs}: Stats,
  ) {
    this.#stamp = [ino, size, Math.abs(Date.now() - ctimeMs) < CLOCK_TICK_MS ? Number.NaN : ctimeMs]
  }

  get size(): number {
    return this.#stamp[1]
  }

  isAsIn({ino, size, ctimeMs}: Stats): boolean {
    return this.#stamp[2] === ctimeMs && this.#stamp[1] === size && this.#stamp[0] === ino
  }

  async read(): Promise<Source | null> {
    try {
      const source = this.size > MAX_SOURCE_BYTES ? null : await decode(this.path, readFileSync(this.path))
      return source && !startsAsPrivateKey(source.text.slice(0, 200)) ? source : null
    } catch {
      // It is binary, or unreadable, or gone.
      return null
    }
  }
}

async function decode(path: string, bytes: Buffer): Promise<Source> {
  const tail = (length: number): Buffer => bytes.subarray(-length)
  const [{bomLength}, codec] = await detectEncoding(
    {path: {real: path, shown: path}, size: bytes.length, head: bytes, tail},
    () => {},
  )
  const raw = decodeAll(codec, bytes.subarray(bomLength))
  const isCrOnly = !raw.includes('\n')
  return new Source(
    path,
    raw.replaceAll(isCrOnly ? '\r' : '\r\n', '\n'),
    bomLength > 0 || !isUtf8(bytes) || raw.includes('\0'),
  )
}
