import {createHash} from 'node:crypto'
import {lstatSync, readdirSync, readFileSync, readlinkSync, type Stats} from 'node:fs'
import {ToolError} from '../../base/errors.ts'
import {inline} from '../../base/wording.ts'

const MAX_ENTRIES = 200_000
const MAX_HASHED_BYTES = 100_000_000

/** An entry and all below it, in order. Each `suffix` is empty or starts with a slash. Links are not followed. */
export function* treeAt(top: string): Generator<{suffix: string; stats: Stats}> {
  // As bytes, since a name need not be UTF-8.
  const waiting = [Buffer.from(top)]
  const topLength = Buffer.byteLength(top)
  for (let seen = 1, path = waiting.pop(); path; seen++, path = waiting.pop()) {
    if (seen > MAX_ENTRIES) {
      throw new ToolError(
        'too_large',
        `${inline(top)} holds over ${MAX_ENTRIES} entries to check`,
        'Take it in parts, or ask the user to.',
      )
    }
    const stats = lstatSync(path)
    yield {suffix: path.toString('utf8', topLength), stats}
    if (!stats.isDirectory()) continue
    const names = readdirSync(path, 'buffer').sort(Buffer.compare).reverse()
    for (const name of names) waiting.push(Buffer.concat([path, Buffer.from('/'), name]))
  }
}

/** Tells whether a file or folder has changed, wherever it lies. Past the first 100 MB, only names and sizes count. */
export function fingerprintOf(top: string): string {
  const hash = createHash('sha256')
  let hashed = 0
  for (const {suffix, stats} of treeAt(top)) {
    hash.update(`\0${suffix}\0${stats.isDirectory() ? 'folder' : stats.size}\0`)
    try {
      if (stats.isSymbolicLink()) hash.update(readlinkSync(top + suffix))
      if (!stats.isFile() || hashed + stats.size > MAX_HASHED_BYTES) continue
      hashed += stats.size
      hash.update(readFileSync(top + suffix))
    } catch {
      // What cannot be read can still be moved.
    }
  }
  return hash.digest('hex')
}
