// A mount lets through all that lies under it. This finds what must be covered again.

import {type Dirent, readdirSync} from 'node:fs'
import {dirname} from 'node:path'
import {checkDeadline} from '../../../../base/deadline.ts'
import {ToolError} from '../../../../base/errors.ts'
import {asPrefix, entryAt, isWithin, tryRealPath} from '../../../../base/paths.ts'
import {FolderWalk} from '../../../../base/walk.ts'
import {inline} from '../../../../base/wording.ts'
import type {Confinement} from '../../../../services/access/boundary.ts'
import type {GitContext} from '../../../git/repository.ts'
import type {KeySearch} from './key-search.ts'

const MAX_ENTRIES = 500_000
const ENTRIES_PER_CHECK = 5000

/** In these, files are known by their names alone, as to open each would take seconds. */
const THIRD_PARTY_FOLDER = /\/(\.git|node_modules|site-packages|target|\.cache)\//

export interface Mounts {
  /** Secrets, and sockets and pipes, which a read-only mount does not close. */
  hidden: string[]
  /** Those of them that are files with a private key. */
  keys: string[]
  /** Each `.git`, and each of git's folders of objects. */
  repositories: string[]
  objects: string[]
  /** What is kept read-only: each `.git` and what `staysReadOnly` has chosen, without what lies in it. */
  kept: string[]
  /** Each folder with a `pyvenv.cfg`. */
  virtualenvs: string[]
  /** The folders that `isSkipped` has chosen. */
  skipped: string[]
}

export interface MountTests {
  /** Without it, files are known by their names alone. */
  keySearch?: KeySearch
  onEntry?(path: string, entry: Dirent): void
  isPrivate?(path: string): boolean
  staysReadOnly?(path: string): boolean
  isSkipped?(folder: string): boolean
}

export async function findMounts(
  top: string,
  {keySearch, onEntry, isPrivate, staysReadOnly, isSkipped}: MountTests,
  context: Pick<GitContext, 'boundary' | 'signal' | 'warn'>,
): Promise<Mounts> {
  const found: Mounts = {hidden: [], keys: [], repositories: [], objects: [], kept: [], virtualenvs: [], skipped: []}
  const walk = new FolderWalk(top, (folder) => {
    const entries = entriesOf(folder, context)
    if (!entries) found.hidden.push(folder)
    return entries ?? []
  })
  let seen = 0
  // While the walk is inside a folder that stays read-only, this is that folder's depth.
  let readOnlyDepth = Number.POSITIVE_INFINITY
  for (const {path, entry, depth, siblings} of walk) {
    if (++seen % ENTRIES_PER_CHECK === 0) await checkLimits(seen, top, context)
    if (depth <= readOnlyDepth) readOnlyDepth = Number.POSITIVE_INFINITY
    onEntry?.(path, entry)
    if (entry.isSymbolicLink()) {
      const target = staysReadOnly?.(path) ? tryRealPath(path) : undefined
      if (target && isWithin(top, target) && entryAt(target)) found.kept.push(target)
      continue
    }
    if (!(entry.isFile() || entry.isDirectory()) || context.boundary.secrets.has(path) || isPrivate?.(path)) {
      found.hidden.push(path)
      continue
    }
    const isScanned = entry.isFile() && !THIRD_PARTY_FOLDER.test(path.slice(top.length))
    if (isScanned && keySearch?.holdsKey(path)) {
      found.keys.push(path)
      found.hidden.push(path)
      continue
    }
    if (entry.name === 'pyvenv.cfg') found.virtualenvs.push(dirname(path))
    const isGit = entry.name === '.git'
    if (isGit) found.repositories.push(path)
    if (depth < readOnlyDepth && (isGit || staysReadOnly?.(path))) {
      found.kept.push(path)
      readOnlyDepth = depth
    }
    if (!entry.isDirectory()) continue
    if (entry.name === 'objects' && siblings.some(({name}) => name === 'HEAD')) found.objects.push(path)
    else if (isSkipped?.(path)) found.skipped.push(path)
    else walk.enter(path)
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

async function checkLimits(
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
  await checkDeadline(signal)
}
