import {startsAsPrivateKey} from '../../services/access/secrets.ts'
import {type ByteSample, cookieOf, HEAD_BYTES, isPlainUtf8} from '../../services/text/encoding.ts'
import type {Repository} from './repository.ts'

/** What a patch does not show of the blobs that it quotes, since it may start in the middle of one. */
export interface BlobScan {
  privateKeys: Set<string>
  /** The size of each blob that is not plain UTF-8, or has a coding cookie. No other needs a second look. */
  unusual: Map<string, number>
}

/** One run of git reads them all. */
export async function scanBlobs(repository: Repository, hashes: string[]): Promise<BlobScan> {
  const scan: BlobScan = {privateKeys: new Set(), unusual: new Map()}
  if (hashes.length === 0) return scan
  const output = repository.output(['cat-file', '--batch', '--buffer'], {input: `${hashes.join('\n')}\n`})
  for await (const [hash, sample] of readBatch(output)) {
    if (startsAsPrivateKey(sample.head.toString('utf8', 0, 200))) scan.privateKeys.add(hash)
    if (!isPlainUtf8(sample) || cookieOf(sample) !== undefined) scan.unusual.set(hash, sample.size)
  }
  return scan
}

/** Each object is a line `HASH TYPE SIZE`, its bytes and a line feed. A submodule's commit is just `HASH missing`. */
async function* readBatch(output: AsyncIterable<Buffer>): AsyncGenerator<[hash: string, sample: ByteSample]> {
  let header = ''
  let object: {hash: string; size: number; passed: number; parts: Buffer[]} | undefined
  for await (let chunk of output) {
    while (chunk.length > 0) {
      if (object) {
        const {hash, size, passed, parts} = object
        const part = chunk.subarray(0, size + 1 - passed)
        chunk = chunk.subarray(part.length)
        if (passed < HEAD_BYTES) parts.push(part)
        object.passed += part.length
        if (object.passed <= size) continue
        object = undefined
        yield [hash, {size, head: Buffer.concat(parts, Math.min(size, HEAD_BYTES))}]
      } else {
        const end = chunk.indexOf('\n') + 1 || chunk.length
        header += chunk.toString('latin1', 0, end)
        chunk = chunk.subarray(end)
        if (!header.endsWith('\n')) continue
        const [hash = '', , size] = header.split(' ')
        header = ''
        if (size !== undefined) object = {hash, size: Number(size), passed: 0, parts: []}
      }
    }
  }
}
