// Which files have changes in Emacs that are not on disk yet.
import {existsSync, readFileSync} from 'node:fs'
import {hostname} from 'node:os'
import {basename, dirname, join} from 'node:path'
import type {Warn} from '../../base/answer.ts'
import {isToolError, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {entryAt, isWithin, linkTarget, realPath, tryRealPath} from '../../base/paths.ts'
import {isRunning} from '../../base/process/liveness.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import {isSecretText} from '../access/secret-text.ts'
import type {Bridge} from './bridge.ts'
import {readBuffer} from './buffers.ts'
import {isWithinReach} from './reach.ts'
import type {LiveBuffer} from './shapes.ts'

const MAX_FILES_NAMED = 10
const MAX_SOURCE_LENGTH = 2_000_000

type FileTest = (path: string) => boolean

/**
 * What one call knows of the unsaved files. The bridge names them and gives their text. Without it, they are known from
 * the list that the Emacs package passes, and from Emacs's lock files.
 */
export class UnsavedFiles {
  #buffers: Promise<Map<string, LiveBuffer>> | undefined
  /** These two tests are made once, as a change asks for each of its steps. */
  #isListed: FileTest | undefined
  #isInBuffer: FileTest | undefined
  /** A search reads a text twice, and must get the same. */
  readonly #texts = new Map<string, string>()

  constructor(
    private readonly bridge: Bridge,
    private readonly boundary: Boundary,
    private readonly env: Environment,
    private readonly warn: Warn,
  ) {}

  /** The unsaved buffers, by the real paths of their files. */
  buffers(): Promise<Map<string, LiveBuffer>> {
    this.#buffers ??= this.bridge
      .callEmacsIfFree('buffers', {unsaved: true}, 'any unsaved changes in it were not seen')
      .then(indexByFile)
    return this.#buffers
  }

  /** For a read: the text of the file's buffer, if that is unsaved and can be had. The caller is told which it is. */
  async textOf(path: string): Promise<string | undefined> {
    const buffer = (await this.buffers()).get(path)
    if (buffer) {
      try {
        const text = await this.#read(path, buffer)
        this.warn(`${this.#showPath(path)} has unsaved changes in Emacs, and this is the text of its buffer.`)
        return text
      } catch (error) {
        if (!isToolError(error, 'too_large') && !isToolError(error, 'emacs_unavailable')) throw error
      }
    }
    if (buffer || this.#isMarkedUnsaved(path)) this.#warnOfUnseenFile(path)
    return undefined
  }

  /** The text of each unsaved file within reach that is small enough to be source code, and is no secret. */
  async texts(): Promise<Record<string, string>> {
    const wanted = [...(await this.buffers())].filter(
      ([path, {size}]) => size <= MAX_SOURCE_LENGTH && isWithinReach(path, this.boundary),
    )
    const texts = await Promise.all(
      wanted.map(async ([path, buffer]) => [path, await this.#read(path, buffer)] as const),
    )
    return Object.fromEntries(texts.filter(([path, text]) => !isSecretText(text, path, this.boundary)))
  }

  /** For a change, which cannot do without the buffer of an unsaved file. */
  async bufferToChange(path: string): Promise<LiveBuffer | undefined> {
    const known = (await this.buffers()).get(path)
    if (known || !this.#isMarkedUnsaved(path)) return known
    // Emacs may have been busy for a moment, so it is asked again with more patience.
    const buffers = await this.bridge.callEmacs('buffers', {unsaved: true}).catch(() => undefined)
    const found = indexByFile(buffers).get(path)
    if (found) return found
    throw this.#unsavedError(path)
  }

  /** For a change on disk, which must not touch an unsaved file. */
  async refuseIfAny(paths: string[]): Promise<void> {
    const buffers = await this.buffers()
    this.#isInBuffer ??= makeFileTest([...buffers.keys()])
    const isInBuffer = this.#isInBuffer
    const path = paths.find((each) => this.#isMarkedUnsaved(each) || isInBuffer(each))
    if (path !== undefined) throw this.#unsavedError(path)
  }

  /** For a read from disk: warns if the file is unsaved, or of each unsaved file in the folder. */
  async warnOfUnseen(path: string, seen: Iterable<string> = []): Promise<void> {
    const files = new Set(
      isLockedByEmacs(path) ? [path] : [...listedAsUnsaved(this.env), ...(await this.buffers()).keys()],
    )
    for (const file of seen) files.delete(file)
    const within = [...files].filter((file) => isWithin(path, file) && !this.boundary.secrets.has(file))
    for (const file of within.slice(0, MAX_FILES_NAMED)) this.#warnOfUnseenFile(file)
  }

  /** Whether a file is known to be unsaved without the bridge. */
  #isMarkedUnsaved(path: string): boolean {
    this.#isListed ??= makeFileTest(listedAsUnsaved(this.env))
    return this.#isListed(path) || isLockedByEmacs(path)
  }

  async #read(path: string, buffer: LiveBuffer): Promise<string> {
    const text = this.#texts.get(path) ?? (await readBuffer(this.bridge, buffer)).text
    this.#texts.set(path, text)
    return text
  }

  #warnOfUnseenFile(path: string): void {
    this.warn(`${this.#showPath(path)} has unsaved changes in Emacs, which this answer does not show.`)
  }

  #unsavedError(path: string): ToolError {
    const hint = 'Nothing was written. Ask the user to save or revert that buffer, then read the file again.'
    return new ToolError('unsaved_buffer', `${this.#showPath(path)} has unsaved changes in Emacs`, hint, {
      path: this.boundary.show(path),
    })
  }

  #showPath(path: string): string {
    return inline(this.boundary.show(path))
  }
}

const indexByFile = (buffers: LiveBuffer[] = []): Map<string, LiveBuffer> =>
  new Map(buffers.flatMap((buffer) => (buffer.file && !buffer.isRemote ? [[tryRealPath(buffer.file), buffer]] : [])))

/** The Emacs package lists them, since lock files can be switched off. */
function listedAsUnsaved(env: Environment): string[] {
  const paths = env.GTOOLS_UNSAVED_FILES?.split('\n') ?? []
  return paths.filter((path) => path.startsWith('/')).map((path) => realPath(path))
}

/** A modified buffer keeps `.#NAME` beside its file, holding `USER@HOST.PID`. One left by a dead Emacs is ignored. */
function isLockedByEmacs(path: string): boolean {
  const lock = join(dirname(path), `.#${basename(path)}`)
  let owner: string
  try {
    const entry = entryAt(lock)
    if (!entry) return false
    owner = entry.isFile() ? readFileSync(lock, 'utf8') : (linkTarget(lock) ?? '')
  } catch {
    return false
  }
  const [, host, pid] = /@(.*)\.(\d+)(?::-?\d+)?$/.exec(owner) ?? []
  return pid !== undefined && (host !== hostname() || isRunning(Number(pid)))
}

/** A test for whether a path is one of the files, under the same name or as a hard link. */
function makeFileTest(files: string[]): FileTest {
  const names = new Set(files)
  const inodes = new Set(files.filter(existsSync).flatMap((file) => sharedInodeOf(file) ?? []))
  return (path) => names.has(path) || (inodes.size > 0 && inodes.has(sharedInodeOf(path) ?? ''))
}

/** Undefined unless the file has other names too. */
function sharedInodeOf(path: string): string | undefined {
  const entry = entryAt(path)
  return entry?.isFile() && entry.nlink > 1 ? `${entry.dev}:${entry.ino}` : undefined
}
