// Reading git repositories. `openRepository` finds one, checks that it lies within the roots, and returns a `Repository`,
// through which the other files here run git. They parse what it prints, and leave secrets out. All that changes
// a repository is in write/.
import {dirname, join, relative} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {type AdmittedPath, ancestry, entryAt, isWithin, workTreeOf} from '../../base/paths.ts'
import {findProgram} from '../../base/process/programs.ts'
import {decodeUtf8, splitRecords, wholeText} from '../../base/process/records.ts'
import {type Invocation, runProgram, runToEnd} from '../../base/process/run.ts'
import {count, inline, listSome} from '../../base/wording.ts'
import {skipIfSecret} from '../../services/access/boundary.ts'
import type {ReadContext} from '../../services/text/file.ts'
import {discoverLayout, type Layout} from './discovery.ts'
import {gitEnvironment, withoutFilters} from './environment.ts'

export interface GitContext extends ReadContext {
  env: Environment
  softDeadline: AbortSignal
}

const MAX_BLOCKING_MS = 30_000

type RunOptions = Partial<Pick<Invocation, 'signal' | 'succeeded' | 'input'>>

/** A file or folder of a repository, which need not exist today. */
export interface RepositoryFile extends AdmittedPath {
  /** From the top of the work tree, as git names it. */
  name: string
}

/** A repository inside the roots, in which git runs nothing that the repository names, and writes only when told to. */
export class Repository {
  readonly #env: Environment

  constructor(
    readonly layout: Layout,
    readonly context: GitContext,
    env = gitEnvironment(context.env, withoutFilters(layout.ownFilters)),
  ) {
    this.#env = {...env, GIT_DIR: layout.gitFolder, GIT_WORK_TREE: layout.top}
  }

  /** The same, where the repository's own filters run, so the user must have trusted it. It may have another index. */
  withFilters(indexFile?: string): Repository {
    return new Repository(this.layout, this.context, {...gitEnvironment(this.context.env), GIT_INDEX_FILE: indexFile})
  }

  /** The same, with an index and new objects that lie elsewhere. */
  withScratch(places: Record<'GIT_INDEX_FILE' | 'GIT_OBJECT_DIRECTORY', string>): Repository {
    return new Repository(this.layout, this.context, {...this.#env, ...places})
  }

  output(args: string[], options: RunOptions = {}): AsyncIterable<Buffer> {
    return runProgram({
      program: 'git',
      args,
      cwd: this.layout.top,
      env: this.#env,
      signal: this.context.signal,
      ...options,
    })
  }

  text(args: string[], options?: RunOptions): Promise<string> {
    return wholeText(this.output(args, options))
  }

  /** What a command prints, or undefined if it fails. */
  async tryText(args: string[], options?: RunOptions): Promise<string | undefined> {
    let hasFailed = false
    const succeeded: RunOptions['succeeded'] = ({status}) => {
      hasFailed = status !== 0
      return true
    }
    const text = await this.text(args, {...options, succeeded})
    return hasFailed ? undefined : text
  }

  /** The same, but it blocks. That is the only way to run git once a call has been stopped. */
  tryTextSync(args: string[]): string | undefined {
    const options = {env: this.#env, timeout: MAX_BLOCKING_MS}
    const {status, stdout} = runToEnd(findProgram('git', this.#env) ?? 'git', ['-C', this.layout.top, ...args], options)
    return status === 0 ? stdout : undefined
  }

  /** The fields of a command that was given `-z`. */
  async *fields(args: string[], options?: RunOptions): AsyncGenerator<string, void> {
    for await (const batch of this.fieldBatches(args, options)) yield* batch
  }

  /** The same fields, many at a time, which is faster for a long output. */
  fieldBatches(args: string[], options?: RunOptions): AsyncIterable<string[]> {
    return splitRecords(decodeUtf8(this.output(args, options)), '\0')
  }

  /** The absolute path for a name of git's. */
  pathOf(name: string): string {
    return join(this.layout.top, name)
  }

  /** The path that results show for such a name. */
  show(name: string): string {
    return this.context.boundary.show(this.pathOf(name))
  }

  /** " in the repository sub", for a sentence. Empty for the one that holds the working directory. */
  get whereabouts(): string {
    const isAtHand = this.layout.top === workTreeOf(this.context.boundary.workingDirectory)
    return isAtHand ? '' : ` in the repository ${inline(this.show(''))}`
  }

  /** For names that are only listed, and are judged by what is on disk. A patch needs `skipIfPatchIsSecret`. */
  skipIfSecret(...names: (string | undefined)[]): boolean {
    return names.some((name) => name !== undefined && skipIfSecret(this.pathOf(name), this.context))
  }

  /** Some of the names for a sentence, in which no secret is named. */
  listNames(names: string[]): string {
    const open = names.filter((name) => !this.skipIfSecret(name)).map((name) => inline(this.show(name)))
    const secrets = names.length - open.length
    return listSome(secrets > 0 ? [...open, count(secrets, 'secret file')] : open)
  }

  /** For a command that compares the work tree: what it does not see there. */
  async warnOfBlindSpots(file?: RepositoryFile): Promise<void> {
    await this.context.unsaved.warnOfUnseen(file?.real ?? this.layout.top)
    const {ownFilters} = this.layout
    if (ownFilters.length === 0) return
    this.context.warn(
      `The repository's own filters (${ownFilters.join(', ')}) were not run, so an unchanged file may show as modified.`,
    )
  }

  file(path: AdmittedPath): RepositoryFile {
    if (isWithin(this.layout.top, path.real)) return {...path, name: relative(this.layout.top, path.real)}
    const message = `${inline(path.shown)} is not in the repository at ${inline(this.show(''))}`
    throw new ToolError('invalid_input', message, 'Leave out path, and the file decides the repository.')
  }
}

/** Opens the repository that holds `path`, else `file`, else the working directory. A file as `path` counts as `file`. */
export async function openRepository(
  {path, file}: {path?: AdmittedPath; file?: AdmittedPath},
  context: GitContext,
): Promise<{repository: Repository; file: RepositoryFile | undefined}> {
  const start = path ?? file ?? context.boundary.admit('.')
  const folder = [...ancestry(start.real)].find((above) => entryAt(above)?.isDirectory()) ?? dirname(start.real)
  const repository = new Repository(await discoverLayout(folder, context), context)
  const chosen = file ?? (folder === start.real ? undefined : path)
  return {repository, file: chosen && chosen.real !== repository.layout.top ? repository.file(chosen) : undefined}
}

/** Limits a command to one file or folder, whatever its name looks like. */
export const pathspec = (file: RepositoryFile | undefined): string[] => (file ? [literalPathspec(file.name)] : [])

export const literalPathspec = (name: string): string => `:(top,literal)${name}`

/** The names that a command has printed with `-z`. */
export const splitNames = (output: string): string[] => output.split('\0').filter(Boolean)

/** Names as a command reads them from its input with `-z`. */
export const joinNames = (names: string[]): string => names.map((name) => `${name}\0`).join('')

export async function nextField(fields: AsyncIterator<string, void>): Promise<string> {
  return (await fields.next()).value ?? ''
}
