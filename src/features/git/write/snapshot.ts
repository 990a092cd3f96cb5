// The files that git is about to rewrite. What it then does to them is journalled as ordinary steps, so that an undo
// runs no filter or hook, and can be one change with the undo of other edits.
import {checkDeadline} from '../../../base/deadline.ts'
import {ancestry} from '../../../base/paths.ts'
import {byteSize} from '../../../base/wording.ts'
import {ChangeSet} from '../../../services/changes/change-set.ts'
import {opaque, openContent} from '../../../services/changes/contents.ts'
import {digestOf} from '../../../services/changes/steps.ts'
import type {WantedEntry} from '../../../services/changes/wanted-tree.ts'
import type {Content} from '../../../services/text/document.ts'
import type {Repository} from '../repository.ts'
import {entryForGit, isSecretEntry, readDiskEntry} from './disk-entry.ts'

const MAX_KEPT = {files: 5000, bytes: 100_000_000}

export class Snapshot {
  /** Why the journal cannot keep it, as a clause. */
  whyNotKept: string | undefined
  /** These are by git's names, each folder before what is in it. A file past the limits has only its stamp. */
  readonly #stamps = new Map<string, string>()
  readonly #entries = new Map<string, WantedEntry>()

  private constructor(
    private readonly repository: Repository,
    readonly names: string[],
  ) {}

  static async take(repository: Repository, names: string[]): Promise<Snapshot> {
    const snapshot = new Snapshot(repository, names)
    if (names.length > MAX_KEPT.files) snapshot.whyNotKept = `it changes more than ${MAX_KEPT.files} files`
    if (names.some((name) => name.includes('\ufffd'))) snapshot.whyNotKept = "a file's name is not UTF-8"
    const withFolders = new Set(names.flatMap((name) => [...ancestry(name)]))
    withFolders.delete('.')
    let bytes = 0
    for (const name of [...withFolders].sort()) {
      await checkDeadline(repository.context.signal)
      const path = repository.pathOf(name)
      const stats = entryForGit(path)
      snapshot.#stamps.set(name, stampOf(path))
      bytes += stats?.isFile() ? stats.size : 0
      if (stats?.isFile() && bytes > MAX_KEPT.bytes)
        snapshot.whyNotKept = `its files have more than ${byteSize(MAX_KEPT.bytes)}`
      else snapshot.#keep(name, readDiskEntry(path))
    }
    return snapshot
  }

  #keep(name: string, entry: WantedEntry): void {
    this.#entries.set(name, entry)
    if (isSecretEntry(entry, this.repository.context.boundary)) this.whyNotKept = 'it changes a secret file'
  }

  /** Stands for the content in an approval, which lapses if a file changes. */
  get digest(): string {
    const contents = [...this.#entries.values()].map((entry) => ('bytes' in entry ? digestOf(entry.bytes) : entry))
    return digestOf(Buffer.from(JSON.stringify(contents)))
  }

  /** The steps from this to what is on disk now, or else why they cannot be kept. Only with `decodes` can a diff be made of them. */
  async changesSince({decodes = false, except = [] as string[]} = {}): Promise<ChangeSet | string> {
    const now = this.whyNotKept === undefined ? await Snapshot.take(this.repository, this.names) : this
    if (now.whyNotKept !== undefined) return now.whyNotKept
    const pairs = [...this.#entries]
      .filter(([name]) => !except.includes(name))
      .map(([name, before]) => [before, now.#entries.get(name) ?? before] as const)
    const {context} = this.repository
    const open = async (real: string, bytes: Buffer, earlier?: Content): Promise<Content> =>
      decodes ? openContent({real, shown: context.boundary.show(real)}, bytes, context, earlier) : opaque(bytes)
    const changes = new ChangeSet()
    for (const [before, after] of pairs.toReversed()) if (isReplaced(before, after)) addRemoval(changes, before)
    for (const [before, after] of pairs) {
      if (isReplaced(before, after)) addCreation(changes, after)
      else if (before.kind === 'file' && after.kind === 'file') {
        const {path} = after
        if (!before.bytes.equals(after.bytes)) {
          const former = await open(path, before.bytes)
          changes.appendWrite(path, former, await open(path, after.bytes, former))
        }
        if (before.mode !== after.mode)
          changes.append({action: 'chmod', path, oldMode: before.mode, newMode: after.mode})
      }
    }
    return changes
  }

  /** The names at which something else is now, each folder before what is in it. */
  findChanged(): string[] {
    return [...this.#stamps].flatMap(([name, stamp]) => (stamp === stampOf(this.repository.pathOf(name)) ? [] : name))
  }

  /** Undefined for a file past the limits. */
  entryOf(name: string): WantedEntry | undefined {
    return this.#entries.get(name)
  }
}

/** It differs once something else is at the path. */
function stampOf(path: string): string {
  const stats = entryForGit(path)
  if (!stats) return 'nothing'
  return stats.isDirectory() ? 'folder' : [stats.ino, stats.size, stats.mode, stats.ctimeMs].join()
}

const isReplaced = (before: WantedEntry, after: WantedEntry): boolean =>
  before.kind !== after.kind || (before.kind === 'link' && after.kind === 'link' && before.target !== after.target)

function addRemoval(changes: ChangeSet, entry: WantedEntry): void {
  const {path} = entry
  if (entry.kind === 'file') changes.appendWrite(path, opaque(entry.bytes), undefined, entry.mode)
  if (entry.kind === 'link') changes.append({action: 'unlink', path, target: entry.target})
  if (entry.kind === 'folder') changes.append({action: 'rmdir', path, isParent: true})
}

function addCreation(changes: ChangeSet, entry: WantedEntry): void {
  const {path} = entry
  if (entry.kind === 'file') changes.appendWrite(path, undefined, opaque(entry.bytes), entry.mode)
  if (entry.kind === 'link') changes.append({action: 'link', path, target: entry.target})
  if (entry.kind === 'folder') changes.append({action: 'mkdir', path, isParent: true})
}
