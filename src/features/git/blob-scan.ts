import {KeyScanner} from '../../services/access/private-key.ts'
import {isPublicBytes} from '../../services/access/public-content.ts'
import {type ByteSample, cookieOf, HEAD_BYTES, isPlainUtf8} from '../../services/text/encoding.ts'
import type {Repository} from './repository.ts'

/** What a patch does not show of the blobs that it quotes, since it may start in the middle of one. */
export interface BlobScan {
  privateKeys: Set<string>
  /** Those that are plainly no secret, even if their file is called `*.pem` or `*.key`. */
  publicBlobs: Set<string>
  /** The size of each blob that is not plain UTF-8, or has a coding cookie. No other needs a second look. */
  unusual: Map<string, number>
}

interface ScannedBlob {
  hash: string
  sample: ByteSample
  holdsKey: boolean
}

/** One run of git reads them all. */
export async function scanBlobs(repository: Repository, hashes: string[]): Promise<BlobScan> {
  const scan: BlobScan = {privateKeys: new Set(), publicBlobs: new Set(), unusual: new Map()}
  if (hashes.length === 0) return scan
  const output = repository.output(['cat-file', '--batch', '--buffer'], {input: `${hashes.join('\n')}\n`})
  for await (const {hash, sample, holdsKey} of readBatch(output)) {
    if (holdsKey) scan.privateKeys.add(hash)
    if (sample.size === sample.head.length && isPublicBytes(sample.head)) scan.publicBlobs.add(hash)
    if (!isPlainUtf8(sample) || cookieOf(sample) !== undefined) scan.unusual.set(hash, sample.size)
  }
  return scan
}

/** Each object is a line `HASH TYPE SIZE`, its bytes and a line feed. A submodule's commit is just `HASH missing`. */
async function* readBatch(output: AsyncIterable<Buffer>): AsyncGenerator<ScannedBlob> {
  // A sample is good only until the next, as a buffer for each would pile up faster than it is collected.
  const head = Buffer.allocUnsafe(HEAD_BYTES)
  let header = ''
  let object: {hash: string; size: number; passed: number; scanner: KeyScanner} | undefined
  for await (let chunk of output) {
    while (chunk.length > 0) {
      if (object) {
        const {hash, size, passed, scanner} = object
        const part = chunk.subarray(0, size + 1 - passed)
        chunk = chunk.subarray(part.length)
        if (passed < HEAD_BYTES) part.copy(head, passed)
        scanner.add(part)
        object.passed += part.length
        if (object.passed <= size) continue
        object = undefined
        yield {hash, sample: {size, head: head.subarray(0, size)}, holdsKey: scanner.hasFound}
      } else {
        const end = chunk.indexOf('\n') + 1 || chunk.length
        header += chunk.toString('latin1', 0, end)
        chunk = chunk.subarray(end)
        if (!header.endsWith('\n')) continue
        const [hash = '', , size] = header.split(' ')
        header = ''
        if (size !== undefined) object = {hash, size: Number(size), passed: 0, scanner: new KeyScanner()}
      }
    }
  }
}
