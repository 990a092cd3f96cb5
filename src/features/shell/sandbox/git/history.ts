// A secret that was committed or is staged can be read from git's objects, whatever covers its file. This finds such
// files. What it has read of a history is kept, so that each commit is read once, be it over several calls.
import {join, relative} from 'node:path'
import {tryEntryAt} from '../../../../base/entries.ts'
import type {Folders} from '../../../../base/folders.ts'
import {isWithin} from '../../../../base/paths.ts'
import {scanBlobs} from '../../../git/blob-scan.ts'
import {DIFF_FLAGS} from '../../../git/environment.ts'
import type {Repository} from '../../../git/repository.ts'
import {StoredRecord, stampOf} from '../secrets/records.ts'

/** A file of which git holds a secret version. */
export interface SecretInGit {
  path: string
  /** Otherwise only history has such a version. */
  isTracked: boolean
  blobs: string[]
}

export interface HistoryReport {
  secrets: SecretInGit[]
  /** The tracked files whose names or content make them suspect, whether or not git holds a secret version. */
  suspects: string[]
  /** Otherwise there may be more secrets, in the commits that are still to be read. */
  isComplete: boolean
}

export interface HistoryRequest {
  /** The files in the project that are secret by their content. */
  keys: string[]
  /** It changes when the patterns of secrets do. */
  fingerprint: string
  folders: Folders
  /** Ends the reading of commits. */
  patience: AbortSignal
}

type NamedBlob = [name: string, blob: string]

interface Progress {
  fingerprint: string
  /** The names that were looked for as keys. */
  keyNames: string[]
  index: {stamp: string; versions: NamedBlob[]}
  /** All that these commits lead to has been read. */
  tips: string[]
  /** The same will be true of these `tips`, once the `frontier` and what it leads to has been read. */
  unfinished?: {tips: string[]; frontier: string[]}
  versions: NamedBlob[]
  /** For each blob whose content decides, whether it is public. */
  verdicts: Record<string, boolean>
}

/** A merge adds only what differs from all of its parents. A tip of an earlier call may have been pruned since. */
const LOG = [
  ...['--no-replace-objects', 'log', '--format=%H %P', '--diff-merges=combined', '--root', '--no-notes', ...DIFF_FLAGS],
  ...['--no-renames', '--raw', '--no-abbrev', '-z', '--ignore-missing', '--stdin'],
]

export async function findSecretsInGit(repository: Repository, request: HistoryRequest): Promise<HistoryReport> {
  const {top, commonFolder} = repository.layout
  const record = new StoredRecord<Progress>(request.folders, 'history', top)
  const keyNames = request.keys.filter((key) => isWithin(top, key)).map((key) => relative(top, key))
  // Deepening a shallow clone adds commits, and moves no tip.
  const fingerprint = [request.fingerprint, commonFolder, stampOf(tryEntryAt(join(commonFolder, 'shallow')))].join()
  const stored = record.read()
  const before = JSON.stringify(stored)
  const progress: Progress =
    stored?.fingerprint === fingerprint && keyNames.every((name) => stored.keyNames.includes(name))
      ? stored
      : {fingerprint, keyNames, index: {stamp: '', versions: []}, tips: [], versions: [], verdicts: {}}
  const scan = new HistoryScan(repository, progress, keyNames)
  try {
    const [tips] = await Promise.all([scan.listTips(), scan.readIndex()])
    const isComplete = await scan.readCommits(tips, request.patience)
    const suspects = progress.index.versions.map(([name]) => repository.pathOf(name))
    return {secrets: await scan.listSecrets(), suspects, isComplete}
  } finally {
    if (JSON.stringify(progress) !== before) record.tryToWrite(progress)
  }
}

class HistoryScan {
  /** Most commits change files that others have changed too. */
  readonly #suspectNames = new Map<string, boolean>()

  constructor(
    private readonly repository: Repository,
    private readonly progress: Progress,
    /** The names of the files that hold a key today. */
    private readonly keyNames: string[],
  ) {}

  async listTips(): Promise<string[]> {
    return hashesIn(await this.repository.text(['rev-list', '--no-walk=unsorted', '--all', '--reflog']))
  }

  async readIndex(): Promise<void> {
    // git never changes its index in place, so even a quick second change gives another stamp.
    const stamp = stampOf(tryEntryAt(join(this.repository.layout.gitFolder, 'index'))) || 'none'
    if (stamp === this.progress.index.stamp) return
    const versions: NamedBlob[] = []
    for await (const fields of this.repository.fieldBatches(['ls-files', '--stage', '-z'])) {
      // Each is `MODE HASH STAGE`, a tab and the name.
      for (const field of fields) {
        const tab = field.indexOf('\t')
        versions.push(...this.#versionsIfSuspect(field.slice(tab + 1), field.slice(0, tab)))
      }
    }
    this.progress.index = {stamp, versions}
  }

  /** False if patience ran out first. */
  async readCommits(tips: string[], patience: AbortSignal): Promise<boolean> {
    const {progress} = this
    try {
      await this.#finishPass(patience)
      const known = new Set(progress.tips)
      const frontier = tips.filter((tip) => !known.has(tip))
      if (frontier.length > 0) progress.unfinished = {tips, frontier}
      await this.#finishPass(patience)
      return true
    } catch (error) {
      if (patience.aborted) return false
      throw error
    }
  }

  async listSecrets(): Promise<SecretInGit[]> {
    const {index, versions, verdicts} = this.progress
    const all = [...index.versions, ...versions].filter(([name]) => this.#isSecret(name, false))
    // The user may have purged a file from history, and pruned its blobs.
    const present = await this.#findPresent(all.filter((version) => this.#isSecretVersion(version)))
    const undecided = all
      .filter(([name, blob]) => present.has(blob) && !(blob in verdicts) && !this.#isSecret(name, true))
      .map(([, blob]) => blob)
    const {publicBlobs} = await scanBlobs(this.repository, [...new Set(undecided)])
    for (const blob of undecided) verdicts[blob] = publicBlobs.has(blob)

    const tracked = new Set(index.versions.filter((version) => this.#isSecretVersion(version)).map(([name]) => name))
    const blobsByName = new Map<string, Set<string>>()
    for (const [name, blob] of all.filter((version) => present.has(version[1]) && this.#isSecretVersion(version)))
      blobsByName.set(name, (blobsByName.get(name) ?? new Set<string>()).add(blob))
    return [...blobsByName].map(([name, blobs]) => ({
      path: this.repository.pathOf(name),
      isTracked: tracked.has(name),
      blobs: [...blobs],
    }))
  }

  async #finishPass(signal: AbortSignal): Promise<void> {
    const {progress} = this
    const {unfinished} = progress
    if (!unfinished) return
    const input = `${[...unfinished.frontier, ...progress.tips.map((tip) => `^${tip}`)].join('\n')}\n`
    const frontier = new Set(unfinished.frontier)
    const read = new Set<string>()
    const versions = new Map(progress.versions.map((version) => [version.join('\0'), version]))
    let commit: string[] = []
    let change: string | undefined
    try {
      // A commit is its hash and those of its parents. Each change is `:MODE MODE HASH HASH STATUS`, and then the name.
      for await (const fields of this.repository.fieldBatches(LOG, {input, signal})) {
        for (const field of fields) {
          if (change !== undefined) {
            for (const version of this.#versionsIfSuspect(field, change)) versions.set(version.join('\0'), version)
            change = undefined
          } else if (field.includes(':')) change = field
          else if (field.trim() !== '') {
            // Only now is it certain that the commit before has been read to its end.
            const [hash = '', ...parents] = commit
            read.add(hash)
            frontier.delete(hash)
            for (const parent of parents) if (!read.has(parent)) frontier.add(parent)
            commit = field.trim().split(' ')
          }
        }
      }
      progress.tips = unfinished.tips
      progress.unfinished = undefined
    } finally {
      unfinished.frontier = [...frontier]
      progress.versions = [...versions.values()]
    }
  }

  #versionsIfSuspect(name: string, record: string): NamedBlob[] {
    let isSuspect = this.#suspectNames.get(name)
    if (isSuspect === undefined) {
      isSuspect = this.progress.keyNames.includes(name) || this.#isSecret(name, false)
      this.#suspectNames.set(name, isSuspect)
    }
    return isSuspect ? hashesIn(record).map((blob) => [name, blob]) : []
  }

  #isSecretVersion([name, blob]: NamedBlob): boolean {
    return this.#isSecret(name, this.progress.verdicts[blob] === true)
  }

  #isSecret(name: string, isPublic: boolean): boolean {
    const {secrets} = this.repository.context.boundary
    return this.keyNames.includes(name) || secrets.hasVersion(this.repository.pathOf(name), () => isPublic)
  }

  async #findPresent(versions: NamedBlob[]): Promise<Set<string>> {
    if (versions.length === 0) return new Set()
    const input = `${[...new Set(versions.map(([, blob]) => blob))].join('\n')}\n`
    const answers = await this.repository.text(['cat-file', '--batch-check'], {input})
    return new Set(answers.match(/^\w+(?= blob )/gm))
  }
}

/** A hash of zeros stands for no file. */
const hashesIn = (text: string): string[] => text.match(/\b(?!0+\b)[0-9a-f]{40,}/g) ?? []
