import {closeSync, constants, fstatSync, openSync, readSync} from 'node:fs'
import type {NamedPath} from '../../base/paths.ts'
import type {Boundary, Confinement} from '../access/boundary.ts'
import {KeyScanner} from '../access/private-key.ts'
import type {UnsavedFiles} from '../emacs/unsaved.ts'
import {type ByteSample, type EncodingChoice, HEAD_BYTES} from './encoding.ts'
import {type Format, formatOf, SIGNATURE_BYTES} from './formats.ts'
import {bufferText, decodeText, type TextSource, warnIfChoiceIsUnused} from './source.ts'

const CHUNK_BYTES = 64 * 1024

/** A look for a key cannot be interrupted, so it goes no further than this. */
const MAX_SCANNED_BYTES = 64 * 1024 * 1024

/** Should the path have become a link or a FIFO since it was admitted, it is neither followed nor waited for. */
const READ_ONLY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK

export const openForReading = (path: string): number => openSync(path, READ_ONLY)

/** What it takes to read a file as the user sees it. */
export interface ReadContext extends Confinement {
  unsaved: UnsavedFiles
  signal: AbortSignal
}

/** A file as the user sees it: with its unsaved changes, where Emacs can be asked for them. */
export async function openText(path: NamedPath, context: ReadContext, choice?: EncodingChoice): Promise<TextSource> {
  const unsaved = await context.unsaved.textOf(path.real)
  if (unsaved === undefined) return openSaved(path, context, choice)
  warnIfChoiceIsUnused(path, choice, context.warn)
  return bufferText(unsaved, path, context.boundary)
}

export function openSaved(
  path: NamedPath,
  context: Pick<ReadContext, 'boundary' | 'signal' | 'warn'>,
  choice?: EncodingChoice,
): Promise<TextSource> {
  const rest = (): AsyncIterable<Buffer> => readFrom(path.real, HEAD_BYTES, context.signal)
  return decodeText({...readSample(path.real), path, rest}, context, choice)
}

/** Undefined for text, for other binary files, and for a file that cannot be read. */
export function formatOfFile(path: string): Format | undefined {
  try {
    return formatOf(readPart(path, 0, SIGNATURE_BYTES).bytes)
  } catch {
    return undefined
  }
}

/** The part of a file that decides its encoding. */
export function readSample(path: string, headBytes = HEAD_BYTES): ByteSample {
  const {size, bytes: head} = readPart(path, 0, headBytes)
  return {
    size: Math.max(size, head.length),
    head,
    tail: (length) => readPart(path, Math.max(0, size - length), length).bytes,
  }
}

export function readPart(path: string, position: number, length: number): {size: number; bytes: Buffer} {
  const file = openForReading(path)
  try {
    const {size} = fstatSync(file)
    // The files of /proc claim to be empty.
    const buffer = Buffer.allocUnsafe(Math.min(length, size || length))
    let filled = 0
    while (filled < buffer.length) {
      const read = readSync(file, buffer, filled, buffer.length - filled, position + filled)
      if (read === 0) break
      filled += read
    }
    return {size, bytes: buffer.subarray(0, filled)}
  } finally {
    closeSync(file)
  }
}

/** Each chunk is valid only until the next: with one buffer, a gigabyte leaves no garbage behind. */
async function* readFrom(path: string, start: number, signal: AbortSignal): AsyncGenerator<Buffer> {
  const file = openForReading(path)
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
  try {
    for (let position = start; ; ) {
      await new Promise(setImmediate)
      signal.throwIfAborted()
      const read = readSync(file, buffer, 0, CHUNK_BYTES, position)
      if (read === 0) return
      position += read
      yield buffer.subarray(0, read)
    }
  } finally {
    closeSync(file)
  }
}

let scanBuffer: Buffer | undefined

/** False for a file that the user has opened by name, and for one that cannot be read. */
export function holdsPrivateKey(path: string, boundary: Boundary, maxBytes = MAX_SCANNED_BYTES): boolean {
  scanBuffer ??= Buffer.allocUnsafe(CHUNK_BYTES)
  const scanner = new KeyScanner()
  let file: number | undefined
  try {
    file = openForReading(path)
    for (let position = 0; position < maxBytes && !scanner.hasFound; position += CHUNK_BYTES) {
      const read = readSync(file, scanBuffer, 0, CHUNK_BYTES, position)
      scanner.add(scanBuffer.subarray(0, read))
      if (read < CHUNK_BYTES) break
    }
    return scanner.hasFound && !boundary.secrets.excepts(path)
  } catch {
    return false
  } finally {
    if (file !== undefined) closeSync(file)
  }
}
