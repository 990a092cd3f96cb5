// A patch or a blame mixes git's own words, in UTF-8, with lines of files in any encoding. So it is split into lines
// first, as Latin-1, which keeps each byte, and each line is decoded once its file is known.
import {isUtf8} from 'node:buffer'
import {splitRecords} from '../../base/process/records.ts'
import {type Codec, decodeAll, UTF8} from '../../services/text/codec.ts'
import type {Repository} from './repository.ts'

export function readRawLines(output: AsyncIterable<Buffer>, maxLength: number): AsyncIterable<string[]> {
  async function* asLatin1(): AsyncGenerator<string> {
    for await (const chunk of output) yield chunk.toString('latin1')
  }
  return splitRecords(asLatin1(), '\n', maxLength)
}

/** Of a file that git recodes, only a line from before it began to do so is in the file's own encoding. */
export function decodeLine(raw: string, codec = UTF8, isRecoded = false): string {
  const bytes = Buffer.from(raw, 'latin1')
  return codec === UTF8 || (isRecoded && isUtf8(bytes)) ? bytes.toString() : decodeAll(codec, bytes)
}

/** With the attribute `working-tree-encoding`, git stores and prints as UTF-8 what is in another encoding on disk. */
export async function isRecodedByGit(repository: Repository, name: string, codec: Codec): Promise<boolean> {
  if (codec === UTF8) return false
  const [, , value] = (await repository.text(['check-attr', '-z', 'working-tree-encoding', '--', name])).split('\0')
  return value !== 'unspecified' && value !== 'unset'
}
