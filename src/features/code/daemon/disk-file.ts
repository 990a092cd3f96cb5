import {isUtf8} from 'node:buffer'
import {readFileSync, type Stats} from 'node:fs'
import {containsPrivateKey} from '../../../services/access/private-key.ts'
import {decodeAll} from '../../../services/text/codec.ts'
import {chooseEncoding, sampleOf} from '../../../services/text/encoding.ts'
import {lineEndingOf, withLineFeeds} from '../../../services/text/line-ends.ts'
import {Source} from './source.ts'

export const MAX_SOURCE_BYTES = 8_000_000

/** A second write within one tick of the file system's clock would not show. */
const CLOCK_TICK_MS = 20

/** A file as it was when it was last looked at. A change makes a new one. */
export class DiskFile {
  readonly size: number
  readonly #inode: number
  readonly #changedAt: number
  /** Null when it has no text that a model may see. */
  source: Source | null | undefined
  holdsPrivateKey = false

  constructor(
    readonly path: string,
    {ino, size, ctimeMs}: Stats,
  ) {
    this.size = size
    this.#inode = ino
    this.#changedAt = Math.abs(Date.now() - ctimeMs) < CLOCK_TICK_MS ? Number.NaN : ctimeMs
  }

  isUnchangedIn({ino, size, ctimeMs}: Stats): boolean {
    return this.#changedAt === ctimeMs && this.size === size && this.#inode === ino
  }

  async read(): Promise<Source | null> {
    try {
      const source = this.size > MAX_SOURCE_BYTES ? null : await decode(this.path, readFileSync(this.path))
      this.holdsPrivateKey = source !== null && containsPrivateKey(source.text)
      return this.holdsPrivateKey ? null : source
    } catch {
      // It is unreadable, or gone.
      return null
    }
  }
}

/** Null for a binary file. */
async function decode(path: string, bytes: Buffer): Promise<Source | null> {
  const encoding = await chooseEncoding(sampleOf(bytes))
  if (!encoding) return null
  const raw = decodeAll(encoding.codec, bytes.subarray(encoding.bomLength))
  const hasOddEncoding = encoding.bomLength > 0 || !isUtf8(bytes) || raw.includes('\0')
  const guess = encoding.basis === 'guessed' ? encoding.codec.name : undefined
  return new Source(path, withLineFeeds(raw, lineEndingOf(raw)), hasOddEncoding, guess)
}
