import {readFileSync} from 'node:fs'
import {basename, dirname, join, resolve} from 'node:path'
import {tryEntryAt, tryToList} from '../../../base/entries.ts'
import {linkTarget, MAX_LINKS} from '../../../base/paths.ts'
import {wholeBytes} from '../../../base/process/records.ts'
import {readBlob} from '../blob.ts'
import type {Repository} from '../repository.ts'
import {isFile, MODES, type TreeChange} from './tree-changes.ts'

export interface ViewedFile {
  /** With links resolved. */
  path: string
  isExecutable: boolean
  read(): Promise<Buffer>
}

/** The files as they will be once some changes are checked out. That is when the hooks of a switch or a merge run. */
export class FileView {
  readonly #incoming: Map<string, TreeChange>

  constructor(
    private readonly repository: Repository,
    incoming: TreeChange[],
  ) {
    this.#incoming = new Map(incoming.map((change) => [repository.pathOf(change.name), change]))
  }

  /** Undefined unless it leads to a regular file. A word of a script need be no path at all. */
  async find(spelt: string): Promise<ViewedFile | undefined> {
    const path = await this.#resolve(spelt)
    const change = this.#incoming.get(path)
    if (change) {
      if (!isFile(change)) return undefined
      return {path, isExecutable: change.mode === MODES.executable, read: () => this.#read(change)}
    }
    const entry = tryEntryAt(path)
    if (!entry?.isFile()) return undefined
    return {path, isExecutable: (entry.mode & 0o111) !== 0, read: async () => readFileSync(path)}
  }

  async list(spelt: string): Promise<string[]> {
    const folder = await this.#resolve(spelt)
    const present = tryToList(folder).map(({name}) => join(folder, name))
    return [...new Set([...present, ...[...this.#incoming.keys()].filter((path) => dirname(path) === folder)])].sort()
  }

  async #resolve(path: string, links = {followed: 0}): Promise<string> {
    if (path === dirname(path)) return path
    const entry = join(await this.#resolve(dirname(path), links), basename(path))
    const change = this.#incoming.get(entry)
    const target = change ? change.mode === MODES.link && String(await this.#read(change)) : linkTarget(entry)
    return target && links.followed++ < MAX_LINKS ? this.#resolve(resolve(dirname(entry), target), links) : entry
  }

  #read({hash}: TreeChange): Promise<Buffer> {
    return wholeBytes(readBlob(this.repository, hash))
  }
}
