// The files that an Org text names in `#+SETUPFILE:` lines. A note may name any path, so each is admitted as an argument
// would be, and a URL is never fetched.
import {dirname} from 'node:path'
import {ToolError, toToolError} from '../../base/errors.ts'
import {type AdmittedPath, entryAt} from '../../base/paths.ts'
import {listSome, quoteClipped} from '../../base/wording.ts'
import {openText, type ReadContext} from '../../services/text/file.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import {readWhole} from '../../services/text/source.ts'
import {type FileSettings, mergeSettings, settingsOf} from './settings.ts'

const MAX_BYTES = 10_000_000
const URL_START = /^[a-z][\w+.-]*:\/\//i

const REASONS: Partial<Record<ToolError['code'], string>> = {
  outside_roots: 'outside the roots',
  denied: 'secret or denied',
  not_found: 'no such file',
  too_large: 'too large',
}

interface SetupFile {
  /** Its `spelt` is the name under which Org asks for it. */
  path: AdmittedPath
  /** With any unsaved changes. */
  text: string
  settings: FileSettings
}

/** Reads each setup file once, however many texts of a call name it. */
export class SetupFiles {
  readonly #byName = new Map<string, SetupFile | undefined>()
  /** For each file that could not be read, the reason. */
  readonly #unread = new Map<string, string>()

  constructor(private readonly context: ReadContext) {}

  /** A text's `own` settings with those that it inherits. `holder` is the absolute name of the text's file. */
  async completeSettings(own: FileSettings, holder: string): Promise<FileSettings> {
    const inherited = await this.#namedIn(own, holder, new Set([holder]))
    return mergeSettings(
      inherited.map(({settings}) => settings),
      own,
    )
  }

  /** Those that have been read so far. */
  get all(): SetupFile[] {
    return [...this.#byName.values()].filter((file) => file !== undefined)
  }

  /** One warning for all that could not be read. */
  warnOfUnread(): void {
    if (this.#unread.size === 0) return
    const listed = listSome([...this.#unread].map(([name, reason]) => `${quoteClipped(name)} (${reason})`))
    this.context.warn(`Setup files were not read, so any keywords and tags in them do not count: ${listed}.`)
  }

  /** With those that they name in turn. Each comes once, after those that it names. */
  async #namedIn(settings: FileSettings, holder: string, seen: Set<string>): Promise<SetupFile[]> {
    const files: SetupFile[] = []
    for (const value of settings.get('SETUPFILE') ?? []) {
      const file = await this.#find(value.replace(/^"(.*)"$/, '$1'), holder)
      if (!file || seen.has(file.path.real)) continue
      seen.add(file.path.real)
      files.push(...(await this.#namedIn(file.settings, file.path.spelt, seen)), file)
    }
    return files
  }

  async #find(written: string, holder: string): Promise<SetupFile | undefined> {
    if (written === '') return undefined
    if (URL_START.test(written)) {
      this.#unread.set(written, 'a URL')
      return undefined
    }
    const {boundary, signal} = this.context
    const name = boundary.absolute(written, dirname(holder))
    if (this.#byName.has(name)) return this.#byName.get(name)
    const file = await this.#read(name).catch((error: unknown) => {
      signal.throwIfAborted()
      this.#unread.set(boundary.show(name), REASONS[toToolError(error).code] ?? 'unreadable')
      return undefined
    })
    this.#byName.set(name, file)
    return file
  }

  async #read(name: string): Promise<SetupFile> {
    const path = this.context.boundary.admit(name)
    if (entryAt(path.real)?.isFile() === false) throw new ToolError('not_found', 'It is no file', 'Name a file.')
    const source = await openText(path, this.context)
    if (source.size > MAX_BYTES) throw new ToolError('too_large', 'It is too large', 'Name a smaller file.')
    const text = withLineFeeds(await readWhole(source), source.lineEnding)
    return {path, text, settings: settingsOf(text)}
  }
}
