// The files whose content a call must not learn from a server.
import type {Folders} from '../../../base/folders.ts'
import {isWithin} from '../../../base/paths.ts'
import {libraryOf} from '../../../services/access/libraries.ts'
import {type Secrets, secretsFor} from '../../../services/access/secrets.ts'
import type {CodeCaller} from '../protocol/operations.ts'

/** Secrets, what a deny rule closes, and all that lies outside the roots but for installed libraries. */
export class ClosedFiles {
  readonly #secrets: Secrets

  constructor(
    private readonly caller: CodeCaller,
    folders: Folders,
  ) {
    this.#secrets = secretsFor(folders, caller.secrets, caller.deniedPaths)
  }

  /** `spelt` is the same file by way of a link. */
  has(real: string, spelt = real): boolean {
    // The call has been allowed the file that it names.
    if (real === this.caller.path) return false
    if (this.#secrets.has(real) || (spelt !== real && this.#secrets.has(spelt))) return true
    return !this.caller.roots.some((root) => isWithin(root, real)) && libraryOf(real) === undefined
  }
}
