// The one way to read outside the roots. A language server names a file as a definition, and the user says yes to
// reading it. Both facts are kept for the conversation, as empty files in the state folder.
import {createHash} from 'node:crypto'
import {readdirSync, rmSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {makePrivateFolder} from '../../base/make-folder.ts'
import {entryAt, tryRealPath} from '../../base/paths.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from './boundary.ts'
import {libraryOf} from './libraries.ts'
import type {Policy} from './policy.ts'

const HOUR_MS = 3_600_000
const LIFE_IN_CONVERSATION_MS = 24 * HOUR_MS

type Fact = 'named' | 'allowed'

export class NamedSources {
  readonly #folder: string

  constructor(private readonly surroundings: Pick<Surroundings, 'conversation' | 'folders' | 'workingDirectory'>) {
    this.#folder = join(surroundings.folders.state, 'named-sources')
  }

  noteNamed(paths: string[]): void {
    for (const path of paths) this.#record('named', path)
    this.#removeExpired()
  }

  /** Only the very path that was named counts. Any other spelling could tell which links exist out there. */
  isNamed(path: string, boundary: Boundary): boolean {
    if (!this.#holds('named', path) || boundary.secrets.has(path)) return false
    return tryRealPath(path) === path && entryAt(path)?.isFile() === true
  }

  /** Throws unless the user has said yes, now or before. A yes covers the named files of one library. */
  async confirmReading(path: string, policy: Pick<Policy, 'confirmStep'>): Promise<void> {
    const library = libraryOf(path)
    if (this.#holds('allowed', library ?? path)) return
    const what = library ? `this file, and others that a server names in ${inline(library)}` : 'this one file'
    const until = this.surroundings.conversation === null ? 'for an hour' : 'in this conversation'
    await policy.confirmStep({
      title: `read ${inline(path)}`,
      caution: `it is outside the roots${library ? '' : ', and in no folder that is known to hold libraries'}`,
      preview: `A language server has named it as a definition, which an import can make it do for any file.\nIf you allow this, the model can read ${what} ${until}.\n`,
      remedy: `The user can add ${inline(library ?? dirname(path))} to the roots.`,
    })
    this.#record('allowed', library ?? path)
  }

  #holds(fact: Fact, path: string): boolean {
    const life = this.surroundings.conversation === null ? HOUR_MS : LIFE_IN_CONVERSATION_MS
    return isYoungerThan(life, this.#fileOf(fact, path))
  }

  #record(fact: Fact, path: string): void {
    makePrivateFolder(this.#folder)
    writeFileSync(this.#fileOf(fact, path), '', {mode: 0o600})
  }

  /** Calls without a conversation belong together if they come from one folder. */
  #fileOf(fact: Fact, path: string): string {
    const {conversation, workingDirectory} = this.surroundings
    const key = JSON.stringify([fact, path, conversation ?? {workingDirectory}])
    return join(this.#folder, createHash('sha256').update(key).digest('hex'))
  }

  #removeExpired(): void {
    for (const file of readdirSync(this.#folder).map((name) => join(this.#folder, name))) {
      if (!isYoungerThan(LIFE_IN_CONVERSATION_MS, file)) rmSync(file, {force: true})
    }
  }
}

const isYoungerThan = (milliseconds: number, file: string): boolean =>
  Date.now() - (entryAt(file)?.mtimeMs ?? 0) < milliseconds
