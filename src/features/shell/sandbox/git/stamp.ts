import {basename, dirname} from 'node:path'
import {tryEntryAt, tryToList} from '../../../../base/entries.ts'
import {FolderWalk} from '../../../../base/walk.ts'
import {hasSettled, stampOf} from '../secrets/records.ts'

/** What lies in these has no say in what the repository holds, or changes the folder itself when it comes or goes. */
const isPassedOver = (folder: string, depth: number): boolean =>
  depth === 1
    ? ['modules', 'lfs', 'hooks', 'annex', 'rr-cache'].includes(basename(folder))
    : depth === 2 && basename(dirname(folder)) === 'objects'

/**
 * Text that changes whenever a repository does, and is far cheaper than a run of git. `places` are its `.git` and its
 * git folders. Undefined if one has changed too recently to be sure.
 */
export function stampRepository(places: string[]): string | undefined {
  const paths = [...places]
  for (const place of new Set(places)) {
    const walk = new FolderWalk(place, tryToList)
    for (const {path, entry, depth} of walk) {
      paths.push(path)
      if (entry.isDirectory() && !isPassedOver(path, depth)) walk.enter(path)
    }
  }
  const entries = paths.map(tryEntryAt)
  return entries.every((entry) => entry && hasSettled(entry)) ? entries.map(stampOf).join() : undefined
}
