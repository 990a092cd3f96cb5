import {remaindersBelow} from '../../../../base/glob/portable.ts'
import {pathGlobs, pathRegExp} from '../../../../services/access/patterns.ts'
import {closedToReading} from '../../../../services/access/rules.ts'
import {SECRETS, type Secrets} from '../../../../services/access/secrets.ts'
import type {ShellContext} from '../../context.ts'

/** What the user has closed themselves, with `secrets.add` or a deny rule. That holds in libraries and fixtures too. */
export class OwnSecrets {
  /** Whatever was found under one fingerprint may be wrong under another. */
  readonly fingerprint: string
  readonly #secrets: Secrets
  readonly #added: string[]
  readonly #unreadable: string[]
  #compiled: {added: RegExp; unreadable: RegExp} | undefined

  constructor({boundary, config, folders}: Pick<ShellContext, 'boundary' | 'config' | 'folders'>) {
    this.#secrets = boundary.secrets
    this.#added = boundary.secrets.patterns.slice(SECRETS.length)
    this.#unreadable = closedToReading(config.permissions?.deny ?? [], folders.home)
      .flatMap((pattern) => pathGlobs(pattern, 'close', folders.home))
      .filter((glob) => glob !== '')
    this.fingerprint = JSON.stringify([boundary.secrets.patterns, config.secrets, this.#unreadable])
  }

  has(path: string): boolean {
    return this.isUnreadable(path) || (this.#compile().added.test(path) && this.#secrets.mayHave(path))
  }

  /** Whether a rule denies it to `read_file`. */
  isUnreadable(path: string): boolean {
    return this.#unreadable.length > 0 && this.#compile().unreadable.test(path)
  }

  /** Whether a pattern that names a place, as `~/a/b` does, leads into this folder. */
  leadsInto(folder: string): boolean {
    return this.globs.some((glob) => glob.startsWith('/') && remaindersBelow(folder, glob).length > 0)
  }

  /** Whether a pattern may match at any depth, as `*.secret` does. */
  get mayBeAnywhere(): boolean {
    return this.globs.some((glob) => !glob.startsWith('/'))
  }

  get globs(): string[] {
    return [...this.#added, ...this.#unreadable]
  }

  #compile(): {added: RegExp; unreadable: RegExp} {
    this.#compiled ??= {added: pathRegExp(this.#added, 'i'), unreadable: pathRegExp(this.#unreadable, 'i')}
    return this.#compiled
  }
}
