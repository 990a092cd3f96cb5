// A cache file is one line of JSON, then the compiled code of each chunk that the line lists, twice. V8 crashes on
// damaged code, and comparing two copies takes less time than loading a module that has a checksum.
import {readFileSync, renameSync, writeFileSync} from 'node:fs'
import {dirname} from 'node:path'
import {makePrivateFolder} from '../../base/make-folder.ts'

type CompiledChunks = Map<string, Buffer>

interface Header {
  stamp: string
  sizes: [chunk: string, bytes: number][]
}

export function readCodeCache(file: string, stamp: string): CompiledChunks {
  const chunks: CompiledChunks = new Map()
  try {
    const bytes = readFileSync(file)
    let position = bytes.indexOf('\n') + 1
    const header: Header = JSON.parse(bytes.toString('utf8', 0, position))
    const middle = position + header.sizes.reduce((sum, [, size]) => sum + size, 0)
    if (header.stamp !== stamp || !bytes.subarray(position, middle).equals(bytes.subarray(middle))) return chunks
    for (const [chunk, size] of header.sizes) {
      chunks.set(chunk, bytes.subarray(position, position + size))
      position += size
    }
  } catch {
    // Without a cache, the call is only slower.
  }
  return chunks
}

export function writeCodeCache(file: string, stamp: string, chunks: CompiledChunks): void {
  const code = Buffer.concat([...chunks.values()])
  const header: Header = {stamp, sizes: [...chunks].map(([chunk, {length}]) => [chunk, length])}
  const draft = `${file}.${process.pid}`
  try {
    makePrivateFolder(dirname(file))
    writeFileSync(draft, Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), code, code]), {mode: 0o600})
    renameSync(draft, file)
  } catch {
    // The next call is only slower.
  }
}
