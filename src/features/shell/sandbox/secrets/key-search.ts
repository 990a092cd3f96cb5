import {tryEntryAt} from '../../../../base/entries.ts'
import type {Folders} from '../../../../base/folders.ts'
import type {Boundary} from '../../../../services/access/boundary.ts'
import {holdsPrivateKey} from '../../../../services/text/file.ts'
import {hasSettled, StoredRecord} from './records.ts'

/** So much of each file is searched for a key. It is several times the longest chain of certificates before one. */
export const SCANNED_BYTES = 64 * 1024

/** Looks for private keys in the files of a project's sandbox. It opens only those that have changed since the last call. */
export class KeySearch {
  /** The inode and the time of change of each clean file, in turn. To make text of thousands would take milliseconds. */
  readonly #record: StoredRecord<number[]>
  readonly #wereClean = new Map<number | undefined, number | undefined>()
  readonly #areClean: number[] = []
  #hasLearnt = false

  constructor(
    project: string,
    folders: Folders,
    private readonly boundary: Boundary,
  ) {
    this.#record = new StoredRecord(folders, 'keys', project)
    const numbers = this.#record.read() ?? []
    for (let index = 0; index < numbers.length; index += 2) this.#wereClean.set(numbers[index], numbers[index + 1])
  }

  holdsKey(path: string): boolean {
    const entry = tryEntryAt(path)
    if (!entry) return false
    if (this.#wereClean.get(entry.ino) !== entry.ctimeMs) {
      if (holdsPrivateKey(path, this.boundary, SCANNED_BYTES)) return true
      // The user may close again what they have opened by name.
      if (!hasSettled(entry) || this.boundary.secrets.excepts(path)) return false
      this.#hasLearnt = true
    }
    this.#areClean.push(entry.ino, entry.ctimeMs)
    return false
  }

  save(): void {
    if (this.#hasLearnt) this.#record.tryToWrite(this.#areClean)
  }
}
