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
import type {Bridge} from './bridge.ts'
import {type LiveBuffer, readBuffer} from './buffers.ts'

const MAX_FILES_NAMED = 10
const MAX_SOURCE_LENGTH = 2_000_000

/** What one call knows of them: from the bridge, which also gives their text, and else from lists and locks. */
export class UnsavedFiles {
  #buffers: Promise<Map<string, LiveBuffer>> | undefined
  /** A search reads a text twice, and must get the same. */
  readonly #texts = new Map<string, string>()

  constructor(
    private readonly bridge: Bridge,
    private readonly boundary: Boundary,
    private readonly env: Environment,
    private readonly warn: Warn,
  ) {}

  /** By the real path of their files. */
  buffers(): Promise<Map<string, LiveBuffer>> {
    this.#buffers ??= this.bridge
      .callEmacsIfFree<LiveBuffer[]>('buffers', {unsaved: true}, 'any unsaved changes in it were not seen')
      .then(byFile)
    return this.#buffers
  }

  /** For a read: the text of the file's buffer, if that is unsaved and can be had. The caller is told which it is. */
  async textOf(path: string): Promise<string | undefined> {
    const buffer = (await this.buffers()).get(path)
    if (buffer) {
      try {
        const text = await this.#read(path, buffer)
        this.warn(`${this.#named(path)} has unsaved changes in Emacs, and this is the text of its buffer.`)
        return text
      } catch (error) {
        if (!isToolError(error, 'too_large') && !isToolError(error, 'emacs_unavailable')) throw error
      }
    }
    if (buffer || hasUnsavedMark(this.env)(path)) this.#warnOfUnseen(path)
    return undefined
  }

  /** The text of each unsaved file within reach that is small enough to be source code. */
  async texts(): Promise<Record<string, string>> {
    const {boundary} = this
    const wanted = [...(await this.buffers())].filter(
      ([path, {size}]) => size <= MAX_SOURCE_LENGTH && boundary.contains(path) && !boundary.secrets.has(path),
    )
    return Object.fromEntries(
      await Promise.all(wanted.map(async ([path, buffer]) => [path, await this.#read(path, buffer)])),
    )
  }

  /** For a change, which cannot do without the buffer of an unsaved file. */
  async bufferToChange(path: string): Promise<LiveBuffer | undefined> {
    const known = (await this.buffers()).get(path)
    if (known || !hasUnsavedMark(this.env)(path)) return known
    const found = byFile(
      await this.bridge.callEmacs<LiveBuffer[]>('buffers', {unsaved: true}).catch(() => undefined),
    ).get(path)
    if (found) return found
    throw this.#refusal(path)
  }

  /** For a change on disk. */
  async refuseIfAny(paths: string[]): Promise<void> {
    const path = paths.find(hasUnsavedMark(this.env, [...(await this.buffers()).keys()]))
    if (path !== undefined) throw this.#refusal(path)
  }

  /** For a read from disk of a file, or of all in a folder. */
  async warnOfUnseen(path: string, seen: Iterable<string> = []): Promise<void> {
    const files = new Set(
      isLockedByEmacs(path) ? [path] : [...listedAsUnsaved(this.env), ...(await this.buffers()).keys()],
    )
    for (const file of seen) files.delete(file)
    const within = [...files].filter((file) => isWithin(path, file) && !this.boundary.secrets.has(file))
    for (const file of within.slice(0, MAX_FILES_NAMED)) this.#warnOfUnseen(file)
  }

  async #read(path: string, buffer: LiveBuffer): Promise<string> {
    const text = this.#texts.get(path) ?? (await readBuffer(this.bridge, buffer)).text
    this.#texts.set(path, text)
    return text
  }

  #warnOfUnseen(path: string): void {
    this.warn(`${this.#named(path)} has unsaved changes in Emacs, which this answer does not show.`)
  }

  #refusal(path: string): ToolError {
    const hint = 'Nothing was written. Ask the user to save or revert that buffer, then read the file again.'
    return new ToolError('unsaved_buffer', `${this.#named(path)} has unsaved changes in Emacs`, hint, {
      path: this.boundary.show(path),
    })
  }

  #named(path: string): string {
    return inline(this.boundary.show(path))
  }
}

const byFile = (buffers: LiveBuffer[] = []): Map<string, LiveBuffer> =>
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
    owner = linkTarget(lock) ?? (entryAt(lock)?.isFile() ? readFileSync(lock, 'utf8') : '')
  } catch {
    return false
  }
  const [, host, pid] = /@(.*)\.(\d+)(?::-?\d+)?$/.exec(owner) ?? []
  return pid !== undefined && (host !== hostname() || isRunning(Number(pid)))
}

/** Whether a file is unsaved, under this name or as a hard link. */
function hasUnsavedMark(env: Environment, known: string[] = []): (path: string) => boolean {
  const listed = [...listedAsUnsaved(env), ...known]
  const inodeOf = (path: string): string | undefined => {
    const entry = entryAt(path)
    return entry?.isFile() && entry.nlink > 1 ? `${entry.dev}:${entry.ino}` : undefined
  }
  const linked = listed.flatMap((path) => (existsSync(path) && inodeOf(path)) || [])
  return (path) =>
    listed.includes(path) || isLockedByEmacs(path) || (linked.length > 0 && linked.includes(inodeOf(path) ?? ''))
}
