// Files that Emacs needs. To fetch them through TRAMP would keep it waiting.
import {createReadStream, lstatSync, readFileSync, realpathSync, statSync} from 'node:fs'
import {resolve} from 'node:path'
import {buffer} from 'node:stream/consumers'
import {asPrefix, isWithin, realEntry, tryRealPath} from '../../base/paths.ts'
import {MAX_IMAGE_BYTES} from '../../features/images/limits.ts'
import type {FramePart} from './frames.ts'

/** Emacs reads a larger file anew only when the user asks. */
const MAX_FOLLOWED_BYTES = 32_000_000

interface FollowRequest {
  /** The files of the unmodified buffers. */
  visited: string[]
  /** What calls have changed, as in `follow-files`. A folder stands for all that is in it. */
  changes: {folder: string; files: {path: string; destination?: string; isRepository?: boolean}[]}[]
}

/** A buffer to bring up to date. Without a `time`, its file is gone. */
interface FollowedFile {
  visited: string
  path: string
  time?: number
}

/** The list of `FollowedFile`s, and then the bytes of each. */
export function followFiles({visited, changes}: FollowRequest): FramePart[] {
  const changed = changes.flatMap(({folder, files}) =>
    files
      .filter(({isRepository}) => !isRepository)
      .map(({path, destination}) => ({from: resolve(folder, path), to: destination && resolve(folder, destination)})),
  )
  const followed: FollowedFile[] = []
  const contents: FramePart[] = []
  for (const file of visited) {
    const entry = realEntry(file)
    const moved = changed.reduce(
      (path, {from, to}) => (to && isWithin(from, path) ? resolve(asPrefix(to), `.${path.slice(from.length)}`) : path),
      entry,
    )
    if (moved === entry && !changed.some(({from}) => isWithin(from, entry) || isWithin(from, tryRealPath(file))))
      continue
    const path = moved === entry ? file : moved
    const stats = statSync(path, {throwIfNoEntry: false})
    if (stats && (!stats.isFile() || stats.size > MAX_FOLLOWED_BYTES)) continue
    followed.push({visited: file, path, time: stats && Math.floor(stats.mtimeMs / 1000)})
    contents.push(stats ? readFileSync(path) : '')
  }
  return [JSON.stringify(followed), ...contents]
}

/** What `gtools--look-at-file` finds out, and then the first bytes. Nothing, if there is no such file. */
export async function lookAtFile(folder: string, name: string, maxBytes: number): Promise<FramePart[]> {
  const path = resolve(folder, name)
  const stats = statSync(path, {throwIfNoEntry: false})
  if (!stats?.isFile()) return []
  const link = lstatSync(path).isSymbolicLink() && {target: realpathSync(path), folder: realpathSync(folder)}
  return [JSON.stringify({size: stats.size, ...link}), await buffer(createReadStream(path, {end: maxBytes - 1}))]
}

/** One that is gone is empty. Of one that is too large, Emacs gets just enough to see that. */
export const readAttachments = (paths: string[]): FramePart[] =>
  paths.map((path) => {
    const stats = statSync(path, {throwIfNoEntry: false})
    if (!stats?.isFile()) return ''
    return stats.size > MAX_IMAGE_BYTES ? Buffer.alloc(MAX_IMAGE_BYTES + 1) : readFileSync(path)
  })
