import type {Folders} from '../../../../base/folders.ts'
import type {Boundary} from '../../../../services/access/boundary.ts'
import {holdsPrivateKey} from '../../../../services/text/file.ts'
import {tryEntryAt} from '../places/entries.ts'
import {hasSettled, StoredRecord, stampOf} from './records.ts'

/** So much of each file is searched for a key. It is several times the longest chain of certificates before one. */
export const SCANNED_BYTES = 64 * 1024

/** Looks for private keys in the files of a project's sandbox. It opens only those that have changed since the last call. */
export class KeySearch {
  readonly #record: StoredRecord<string[]>
  readonly #wereClean: Set<string>
  readonly #areClean: string[] = []
  #hasLearnt = false

  constructor(
    project: string,
    folders: Folders,
    private readonly boundary: Boundary,
  ) {
    this.#record = new StoredRecord(folders, 'keys', project)
    this.#wereClean = new Set(this.#record.read())
  }

  holdsKey(path: string): boolean {
    const entry = tryEntryAt(path)
    const stamp = stampOf(entry)
    if (!this.#wereClean.has(stamp)) {
      if (holdsPrivateKey(path, this.boundary, SCANNED_BYTES)) return true
      // The user may close again what they have opened by name.
      if (!entry || !hasSettled(entry) || this.boundary.secrets.excepts(path)) return false
      this.#hasLearnt = true
    }
    this.#areClean.push(stamp)
    return false
  }

  save(): void {
    if (this.#hasLearnt) this.#record.tryToWrite(this.#areClean)
  }
}
