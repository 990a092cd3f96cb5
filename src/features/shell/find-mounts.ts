// A mount lets through all that lies under it. This finds what must be covered again.
import {type Dirent, readdirSync} from 'node:fs'
import {ToolError} from '../../base/errors.ts'
import {asPrefix, entryAt, isWithin, tryRealPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {holdsPrivateKey} from '../../services/text/file.ts'
import type {GitContext} from '../git/repository.ts'

const MAX_ENTRIES = 500_000

/** In these, files are known by their names alone, as to open each would take seconds. */
const OF_OTHERS = /\/(\.git|node_modules|site-packages|target|\.cache)\//

export interface Mounts {
  /** Secrets, and sockets and pipes, which a read-only mount does not close. */
  hidden: string[]
  /** Those of them that are files with a private key. */
  keys: string[]
  /** Each `.git`, and each of git's folders of objects. */
  repositories: string[]
  objects: string[]
  /** What `isKept` has chosen, without what lies in it. */
  kept: string[]
}

interface Tests {
  isPrivate?(path: string): boolean
  isKept?(path: string): boolean
}

export async function findMounts(
  top: string,
  {isPrivate, isKept}: Tests,
  context: Pick<GitContext, 'boundary' | 'signal' | 'warn'>,
): Promise<Mounts> {
  const found: Mounts = {hidden: [], keys: [], repositories: [], objects: [], kept: []}
  const folders = [{path: top, isKept: false}]
  let entries = 0
  for (let folder = folders.pop(); folder; folder = folders.pop()) {
    const prefix = asPrefix(folder.path)
    const listed = entriesOf(folder.path, context)
    if (!listed) found.hidden.push(folder.path)
    for (const entry of listed ?? []) {
      if (++entries % 5000 === 0) await pause(entries, top, context)
      const path = prefix + entry.name
      if (entry.isSymbolicLink()) {
        const target = isKept?.(path) && tryRealPath(path)
        if (target && isWithin(top, target) && entryAt(target)) found.kept.push(target)
        continue
      }
      const isHidden =
        !(entry.isFile() || entry.isDirectory()) || context.boundary.secrets.has(path) || isPrivate?.(path)
      const isKey =
        !isHidden &&
        entry.isFile() &&
        !OF_OTHERS.test(path.slice(top.length)) &&
        holdsPrivateKey(path, context.boundary)
      if (isKey) found.keys.push(path)
      if (isHidden || isKey) {
        found.hidden.push(path)
        continue
      }
      const isGit = entry.name === '.git'
      const keeps = !folder.isKept && (isGit || isKept?.(path) === true)
      if (isGit) found.repositories.push(path)
      if (keeps) found.kept.push(path)
      if (!entry.isDirectory()) continue
      if (entry.name === 'objects' && listed?.some(({name}) => name === 'HEAD')) found.objects.push(path)
      else folders.push({path, isKept: folder.isKept || keeps})
    }
  }
  return found
}

/** Undefined if it cannot be listed, or if something in it may need a cover under a name that is not UTF-8. */
function entriesOf(folder: string, {boundary, warn}: Confinement): Dirent[] | undefined {
  let entries: Dirent[]
  try {
    entries = readdirSync(folder, {withFileTypes: true})
  } catch {
    return undefined
  }
  const odd = entries.find((entry) => {
    const path = asPrefix(folder) + entry.name
    return entry.name.includes('\ufffd') && !entryAt(path) && (!entry.isFile() || boundary.secrets.has(path))
  })
  if (!odd) return entries
  warn(
    `${inline(boundary.show(folder))} is empty here, as the name of ${inline(odd.name)} in it is not UTF-8. The user can rename that.`,
  )
  return undefined
}

async function pause(
  entries: number,
  top: string,
  {signal, boundary}: Pick<GitContext, 'boundary' | 'signal'>,
): Promise<void> {
  if (entries > MAX_ENTRIES)
    throw new ToolError(
      'too_large',
      `${inline(boundary.show(top))} has too many files to be checked for secrets`,
      'Pass a smaller folder as path.',
    )
  await new Promise(setImmediate)
  signal.throwIfAborted()
}
