// The files whose content a call must not learn from a server.
import type {Folders} from '../../../base/folders.ts'
import {liesInAny} from '../../../base/paths.ts'
import {libraryOf} from '../../../services/access/libraries.ts'
import {type Secrets, secretsFor} from '../../../services/access/secrets.ts'
import type {CodeCaller} from '../protocol/operations.ts'
import type {Inventory} from './inventory.ts'

/** The paths of one listing that could be secret by their names. A change of the files or of the config makes a new key. */
const suspectsByListing = new WeakMap<Inventory['files'], {secrets: Secrets; paths: string[]}>()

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
    return !liesInAny(this.caller.roots, real) && libraryOf(real) === undefined
  }

  /** Those among the listed files of a project. */
  listedIn({folder, files}: Pick<Inventory, 'folder' | 'files'>): string[] {
    const candidates = liesInAny(this.caller.roots, folder) ? this.#suspectsAmong(files) : [...files.keys()]
    return candidates.filter((path) => this.has(path))
  }

  #suspectsAmong(files: Inventory['files']): string[] {
    const secrets = this.#secrets
    const known = suspectsByListing.get(files)
    if (known?.secrets === secrets) return known.paths
    const paths = [...files.keys()].filter((path) => secrets.mayHave(path))
    suspectsByListing.set(files, {secrets, paths})
    return paths
  }
}
