import {decodeUtf8, splitRecords} from '../../base/process/records.ts'
import {startsAsPrivateKey} from '../../services/access/secrets.ts'
import type {Repository} from './repository.ts'

/** Those of the blobs that are private keys. A patch from the middle of one would not show what it is. */
export async function privateKeysAmong(repository: Repository, blobs: string[]): Promise<Set<string>> {
  const keys = new Set<string>()
  if (blobs.length === 0) return keys
  const output = repository.output(['cat-file', '--batch=\x01%(objectname)', '--buffer'], {
    input: `${blobs.join('\n')}\n`,
  })
  for await (const batch of splitRecords(decodeUtf8(output), '\x01', 300)) {
    for (const record of batch) {
      const headerEnd = record.indexOf('\n')
      if (startsAsPrivateKey(record.slice(headerEnd, headerEnd + 200))) keys.add(record.slice(0, headerEnd))
    }
  }
  return keys
}
