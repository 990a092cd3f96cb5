// Conversions, kept by the content that they came from. The cache lies in the state folder, which no tool can read.
// A cache that cannot be read or written only costs time, so its failures are passed over.

import {lstatSync, readdirSync, readFileSync, rmSync, utimesSync} from 'node:fs'
import {join} from 'node:path'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {replaceFile} from '../../../base/replace-file.ts'
import {shortHash} from '../../../base/wording.ts'
import {containsPrivateKey} from '../../../services/access/private-key.ts'
import {currentBuild} from '../../../services/daemon/identity.ts'
import {type ByteOrigin, streamOf} from '../archives/origin.ts'
import type {Conversion} from '../formats/conversion.ts'

const MAX_CACHE_BYTES = 200_000_000
const MAX_AGE_MS = 30 * 24 * 3600_000

/** A search may convert thousands of documents, and need not look through the cache after each. */
const BYTES_BETWEEN_PRUNINGS = 10_000_000

/** No file takes less than a block of the disk. */
const BLOCK_BYTES = 4096

/** A file that has changed this recently could change again without a new time stamp. */
const SETTLED_AFTER_MS = 100

export const cacheFolderIn = (state: string): string => join(state, 'documents')

/** It changes whenever the file does. */
export function identityOf(path: string): {identity: string; isSettled: boolean} {
  const {dev, ino, size, mtimeNs, ctimeNs, ctimeMs} = lstatSync(path, {bigint: true})
  return {
    identity: [dev, ino, size, mtimeNs, ctimeNs].join('-'),
    isSettled: Date.now() - Number(ctimeMs) > SETTLED_AFTER_MS,
  }
}

export class ConversionCache {
  #writtenSincePruning = Number.POSITIVE_INFINITY
  #build: string | undefined

  constructor(readonly folder: string) {}

  /** To hash a large file takes longer than to read a page of it, so the hash is kept under the file's identity. */
  async hashOf(origin: ByteOrigin, signal: AbortSignal): Promise<string> {
    const file = typeof origin === 'string' ? identityOf(origin) : undefined
    const known = file && this.#read(`file-${file.identity}`)
    if (known) return known.toString()
    const hash = (await import('node:crypto')).createHash('sha256')
    try {
      for await (const chunk of streamOf(origin, signal)) hash.update(chunk)
    } catch (error) {
      throw signal.aborted ? signal.reason : error
    }
    const digest = hash.digest('hex')
    if (file?.isSettled) this.write(`file-${file.identity}`, digest)
    return digest
  }

  /** Another build may convert differently. `variant` is the part of the document, if only one was converted. */
  keyFor(hash: string, variant = ''): string {
    this.#build ??= currentBuild()
    return `text-${hash}-${shortHash(JSON.stringify([this.#build, variant]))}`
  }

  recall(key: string): Conversion | undefined {
    const stored = this.#read(key)
    if (!stored) return undefined
    try {
      const headerEnd = stored.indexOf('\n')
      const {bytes, ...about} = JSON.parse(stored.toString('utf8', 0, headerEnd))
      const text = stored.subarray(headerEnd + 1)
      return text.length === bytes ? {...about, text: text.toString()} : undefined
    } catch {
      return undefined
    }
  }

  /** A line of JSON, then the text. */
  remember(key: string, {text, ...about}: Conversion): void {
    if (containsPrivateKey(text)) return
    this.write(key, `${JSON.stringify({...about, bytes: Buffer.byteLength(text)})}\n${text}`)
  }

  /** Returns the path of the file, if it could be written. */
  write(name: string, content: string | Uint8Array): string | undefined {
    const path = join(this.folder, name)
    try {
      makePrivateFolder(this.folder)
      replaceFile(path, content)
      this.#writtenSincePruning += Math.max(BLOCK_BYTES, Buffer.byteLength(content))
      if (this.#writtenSincePruning > BYTES_BETWEEN_PRUNINGS) this.#prune()
      return path
    } catch {
      return undefined
    }
  }

  #read(name: string): Buffer | undefined {
    const path = join(this.folder, name)
    try {
      const content = readFileSync(path)
      utimesSync(path, new Date(), new Date())
      return content
    } catch {
      return undefined
    }
  }

  /** Those that were used longest ago go first. */
  #prune(): void {
    this.#writtenSincePruning = 0
    const files = readdirSync(this.folder).flatMap((name) => {
      const stats = lstatSync(join(this.folder, name), {throwIfNoEntry: false})
      return stats ? {name, size: Math.max(BLOCK_BYTES, stats.size), usedAt: stats.mtimeMs} : []
    })
    let room = MAX_CACHE_BYTES - BYTES_BETWEEN_PRUNINGS
    for (const {name, size, usedAt} of files.sort((a, b) => b.usedAt - a.usedAt)) {
      room -= size
      if (room < 0 || Date.now() - usedAt > MAX_AGE_MS) rmSync(join(this.folder, name), {force: true})
    }
  }
}
