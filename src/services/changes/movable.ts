// Whether the system will let a move be finished. Across file systems that takes a copy and a removal of every entry.
import {accessSync, constants, existsSync, statSync} from 'node:fs'
import {dirname} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {ancestry} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {STICKY} from './modes.ts'
import {bytesOf, type FileTree, type TreeEntry} from './tree.ts'

type Parent = Pick<TreeEntry, 'dev' | 'mode' | 'uid'>

const IN_STICKY_FOLDER = "belongs to another user, in a folder where only an entry's owner may remove it"

/** The file system that holds a path, or would hold it. */
export const deviceOf = (path: string): number =>
  statSync([...ancestry(path)].find((folder) => existsSync(folder)) ?? '/').dev

export const crossesFileSystems = (from: string, to: string): boolean =>
  deviceOf(dirname(from)) !== deviceOf(dirname(to))

export async function refuseIfUnmovable(tree: FileTree, to: string, signal: AbortSignal): Promise<void> {
  if (crossesFileSystems(tree.top, to)) return refuseIfUncopyable(tree, signal)
  const [entry] = tree.entries
  const obstacle = entry && obstacleToRename(entry, tree.top, to)
  if (obstacle) throw new ToolError('denied', `${inline(tree.top)} cannot be moved: it ${obstacle}`, 'Tell the user.')
}

export async function refuseIfUncopyable({top, entries}: FileTree, signal: AbortSignal): Promise<void> {
  const folders = new Map<string, Parent>()
  const aboveTop = statSync(dirname(top))
  for (const entry of entries) {
    await checkDeadline(signal)
    if (entry.kind === 'folder') folders.set(entry.rawPath, entry)
    const obstacle = obstacleToCopy(entry, folders.get(dirname(entry.rawPath)) ?? aboveTop)
    if (obstacle === undefined) continue
    throw new ToolError(
      'denied',
      `${inline(top)} cannot be moved to another file system: ${inline(top + entry.suffix)} ${obstacle}`,
      'Move it within its own file system, or tell the user.',
    )
  }
}

function obstacleToRename(entry: TreeEntry, from: string, to: string): string | undefined {
  if (isHeldBySticky(entry, statSync(dirname(from)))) return IN_STICKY_FOLDER
  // A folder that gets another parent is written to, as its `..` changes.
  const isRewritten = entry.kind === 'folder' && dirname(from) !== dirname(to)
  return isRewritten && !mayAccess(entry, constants.W_OK) ? 'is a read-only folder' : undefined
}

function obstacleToCopy(entry: TreeEntry, parent: Parent): string | undefined {
  if (isHeldBySticky(entry, parent)) return IN_STICKY_FOLDER
  if (entry.kind === 'file' && !mayAccess(entry, constants.R_OK)) return 'cannot be read'
  if (entry.kind === 'device' && process.getuid?.() !== 0) return 'is a device, which only root can copy'
  if (entry.kind !== 'folder') return undefined
  if (entry.dev !== parent.dev) return 'is a mount point'
  // A read-only folder of one's own is made writable just before it is removed.
  return isOwn(entry) || mayAccess(entry, constants.W_OK) ? undefined : "is another user's read-only folder"
}

const isOwn = ({uid}: Pick<TreeEntry, 'uid'>): boolean => [0, uid].includes(process.getuid?.() ?? 0)

const isHeldBySticky = (entry: TreeEntry, parent: Parent): boolean =>
  (parent.mode & STICKY) !== 0 && !isOwn(parent) && !isOwn(entry)

function mayAccess({rawPath}: TreeEntry, mode: number): boolean {
  try {
    accessSync(bytesOf(rawPath), mode)
    return true
  } catch {
    return false
  }
}
