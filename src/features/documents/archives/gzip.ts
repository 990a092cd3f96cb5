import {pipeline} from 'node:stream'
import {createGunzip} from 'node:zlib'
import {expandsTooFar, explainFailure, MAX_EXPANDED_BYTES} from './archive.ts'
import {type ByteOrigin, openRandomAccess, streamOf} from './origin.ts'

const CHUNK_BYTES = 64 * 1024

export async function* gunzip(origin: ByteOrigin, name: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  let size = 0
  try {
    for await (const chunk of pipeline(streamOf(origin, signal), createGunzip({chunkSize: CHUNK_BYTES}), () => {})) {
      signal.throwIfAborted()
      size += chunk.length
      if (size > MAX_EXPANDED_BYTES) throw expandsTooFar(name)
      yield chunk
    }
  } catch (error) {
    throw explainFailure(error, name, signal)
  }
}

const HEADER = {bytes: 10, flagsAt: 3, hasExtra: 4, hasName: 8}

/** The name of the file that was compressed, where gzip has kept it. */
export function originalNameOf(origin: ByteOrigin): string | undefined {
  const bytes = openRandomAccess(origin)
  const start = bytes.slice(0, CHUNK_BYTES)
  bytes.close()
  const flags = start[HEADER.flagsAt] ?? 0
  if (!(flags & HEADER.hasName)) return undefined
  const nameAt = HEADER.bytes + (flags & HEADER.hasExtra ? 2 + start.readUInt16LE(HEADER.bytes) : 0)
  return start.toString('utf8', nameAt, start.indexOf(0, nameAt))
}
