// The files of a project, kept in step with the disk. Servers miss changes, so each call starts from this.
import {type Dirent, existsSync, type FSWatcher, readFileSync, statfsSync, watch} from 'node:fs'
import {dirname, join} from 'node:path'
import {tryToList} from '../../../base/entries.ts'
import type {Folders} from '../../../base/folders.ts'
import {asPrefix, entryAt} from '../../../base/paths.ts'
import {FolderWalk} from '../../../base/walk.ts'
import {createIgnoreTest} from '../../search/ignore-files.ts'
import {DiskFile} from './disk-file.ts'
import type {Source} from './source.ts'

export const MAX_FILES = 200_000

const MAX_CACHED_BYTES = 200_000_000

/** Where Linux reports each change before the call that made it returns: ext4, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS. */
const WATCHABLE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010]

const NEVER_SOURCE = ['.git', '.hg', '.svn', '.cache', '.tox', '.mypy_cache', '__pycache__', 'node_modules']

export class Inventory {
  /** A scan that finds a change makes a new map. */
  files = new Map<string, DiskFile>()
  /** Those with the lock link of an Emacs. */
  locked: string[] = []
  /** Ignored files, and links. A server may read them all the same. */
  unlisted: string[] = []
  isWhole = true
  lastUsed = 0
  #watchers: FSWatcher[] = []
  #isCurrent = false
  #cachedBytes = 0
  /** Files that were asked for, but are ignored or lie elsewhere. */
  readonly #others = new Map<string, DiskFile>()

  constructor(
    readonly folder: string,
    private readonly isShallow: boolean,
    private readonly folders: Folders,
  ) {}

  async refresh(): Promise<void> {
    this.lastUsed = Date.now()
    // Notices of earlier changes are already waiting, and are delivered within one turn of the loop.
    for (let turn = 0; turn < 2; turn++) await new Promise(setImmediate)
    if (this.#isCurrent) return
    this.close()
    this.#isCurrent = process.platform === 'linux' && WATCHABLE_SYSTEMS.includes(statfsSync(this.folder).type)
    this.locked = []
    this.unlisted = []
    const found = this.#scan()
    this.isWhole = found.size < MAX_FILES
    if (found.size !== this.files.size || [...found.values()].some((file) => file !== this.files.get(file.path)))
      this.files = found
    this.#cachedBytes = [...found.values()].reduce((sum, {source, size}) => sum + (source ? size : 0), 0)
  }

  async sourceOf(path: string): Promise<Source | null> {
    const listed = this.files.get(path)
    const file = listed ?? this.#otherFile(path)
    if (file?.source !== undefined) return file.source
    const source = (await file?.read()) ?? null
    if (file && (!listed || this.#cachedBytes < MAX_CACHED_BYTES)) {
      file.source = source
      this.#cachedBytes += source ? file.size : 0
    }
    return source
  }

  /** Known once the file has been read. */
  holdsPrivateKey(path: string): boolean {
    return (this.files.get(path) ?? this.#others.get(path))?.holdsPrivateKey === true
  }

  close(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close()
    this.#isCurrent = false
  }

  #otherFile(path: string): DiskFile | undefined {
    const stats = entryAt(path)
    if (!stats?.isFile()) return undefined
    if (!this.#others.get(path)?.isUnchangedIn(stats)) this.#others.set(path, new DiskFile(path, stats))
    return this.#others.get(path)
  }

  #scan(): Map<string, DiskFile> {
    const found = new Map<string, DiskFile>()
    const isIgnored = createIgnoreTest({folder: this.folder, hidden: false, ignored: false}, '.rgignore', this.folders)
    const prefixLength = asPrefix(this.folder).length
    const walk = new FolderWalk(this.folder, (folder) => this.#watchAndList(folder))
    for (const {path, entry} of walk) {
      if (entry.name.startsWith('.#')) this.locked.push(asPrefix(dirname(path)) + entry.name.slice(2))
      if (found.size >= MAX_FILES) continue
      if (entry.isSymbolicLink() || isIgnored(path.slice(prefixLength))) {
        if (!entry.isDirectory()) this.unlisted.push(path)
        continue
      }
      const known = this.files.get(path)
      const stats = entry.isFile() ? entryAt(path) : undefined
      if (stats) found.set(path, known?.isUnchangedIn(stats) ? known : new DiskFile(path, stats))
      else if (entry.isDirectory() && !this.isShallow && isOwnFolder(entry.name, path)) walk.enter(path)
    }
    return found
  }

  /** In that order, so that no change falls between the two. */
  #watchAndList(folder: string): Dirent[] {
    const outdate = (): void => {
      this.#isCurrent = false
    }
    try {
      if (this.#isCurrent) this.#watchers.push(watch(folder, {persistent: false}, outdate).on('error', outdate))
    } catch {
      outdate()
    }
    return tryToList(folder)
  }
}

/** Not dependencies, nor another work tree of the same repository. */
function isOwnFolder(name: string, path: string): boolean {
  if (NEVER_SOURCE.includes(name) || existsSync(join(path, 'pyvenv.cfg'))) return false
  const marker = join(path, '.git')
  return !(entryAt(marker)?.isFile() && readFileSync(marker, 'utf8').includes('/worktrees/'))
}
