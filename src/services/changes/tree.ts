import {createHash} from 'node:crypto'
import {lstatSync, readdirSync, readFileSync, readlinkSync, type Stats} from 'node:fs'
import {ToolError} from '../../base/errors.ts'
import {byName, FolderWalk} from '../../base/walk.ts'
import {inline} from '../../base/wording.ts'

const MAX_ENTRIES = 200_000
const MAX_HASHED_BYTES = 100_000_000

/** An entry and all below it, in order. Each `suffix` is empty or starts with a slash. Links are not followed. */
export function* treeAt(top: string): Generator<{suffix: string; stats: Stats}> {
  const topStats = lstatSync(top)
  yield {suffix: '', stats: topStats}
  if (!topStats.isDirectory()) return
  // A name need not be UTF-8, so the walk has one character for each byte. Stored fingerprints rely on that order.
  const start = Buffer.from(top).toString('latin1')
  const walk = new FolderWalk(start, (folder) =>
    readdirSync(Buffer.from(folder, 'latin1'), 'latin1')
      .map((name) => ({name}))
      .sort(byName),
  )
  let seen = 1
  for (const {path} of walk) {
    if (++seen > MAX_ENTRIES) {
      throw new ToolError(
        'too_large',
        `${inline(top)} holds over ${MAX_ENTRIES} entries to check`,
        'Take it in parts, or ask the user to.',
      )
    }
    const bytes = Buffer.from(path, 'latin1')
    const stats = lstatSync(bytes)
    yield {suffix: bytes.toString('utf8', start.length), stats}
    if (stats.isDirectory()) walk.enter(path)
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
