// Reads the files of a search or an agenda one at a time, and keeps count of those that it cannot.
import {checkDeadline, type Deadline} from '../../../base/deadline.ts'
import {type ToolError, toToolError} from '../../../base/errors.ts'
import {inline} from '../../../base/wording.ts'
import type {Encoding, EncodingChoice} from '../../../services/text/encoding.ts'
import {warnOfEncodings} from '../../../services/text/encoding-notices.ts'
import {openText, type ReadContext} from '../../../services/text/file.ts'
import {withLineFeeds} from '../../../services/text/line-ends.ts'
import {readWhole, withoutWarnings} from '../../../services/text/source.ts'
import type {SearchContext} from '../../search/scope.ts'
import {entriesOf, type OrgEntry} from '../entries.ts'
import {type FileSettings, settingsOf} from '../settings.ts'
import {SetupFiles} from '../setup-files.ts'
import type {NoteFile} from './files.ts'

const MAX_NAMED_FILES = 5

/** One pass over a text of more characters may outlast the deadline. */
const LONG_TEXT = 1_000_000

export interface NoteContext extends SearchContext, Pick<Deadline, 'compute'> {}

/** How many Org files could not be searched. */
export interface SkippedNotes {
  binary: number
  unreadable: number
}

export class NoteReader {
  readonly setupFiles: SetupFiles
  readonly #quietContext: ReadContext
  /** These two are by the name that results show, as a search for backlinks may read a file twice. */
  readonly #encodings = new Map<string, Encoding>()
  readonly #errors = new Map<string, ToolError>()

  constructor(
    private readonly choice: EncodingChoice,
    private readonly usualKeywords: string[],
    private readonly context: NoteContext,
  ) {
    const untilSoftDeadline = {...context, signal: context.softDeadline}
    this.setupFiles = new SetupFiles(untilSoftDeadline)
    this.#quietContext = withoutWarnings(untilSoftDeadline)
  }

  /** Undefined for a file that is passed over. */
  async read(file: NoteFile): Promise<string | undefined> {
    await checkDeadline(this.context.softDeadline)
    try {
      const source = await openText(file, this.#quietContext, {...this.choice, isForMany: !file.isNamed})
      const text = withLineFeeds(await readWhole(source), source.lineEnding)
      this.#encodings.set(file.shown, source.encoding)
      return text
    } catch (error) {
      if (file.isNamed) throw error
      this.context.softDeadline.throwIfAborted()
      this.#errors.set(file.shown, toToolError(error))
      return undefined
    }
  }

  async parse(file: NoteFile, text: string): Promise<{settings: FileSettings; entries: Iterable<OrgEntry>}> {
    const own = this.computeOver(text, () => settingsOf(text))
    const settings = await this.setupFiles.completeSettings(own, file.spelt)
    return {settings, entries: entriesOf(text, this.usualKeywords, settings)}
  }

  /** Does work that takes as long as the text is, within the deadline. */
  computeOver<T>(text: string, work: () => T): T {
    return text.length > LONG_TEXT ? this.context.compute(work) : work()
  }

  countSkipped(): SkippedNotes {
    const binary = [...this.#errors.values()].filter(({code}) => code === 'binary_file').length
    return {binary, unreadable: this.#errors.size - binary}
  }

  /** Says what was not read, or may have been misread. */
  warnOfGaps(): void {
    const {warn} = this.context
    const decoded = [...this.#encodings].map(([path, encoding]) => ({path, encoding}))
    warnOfEncodings(decoded, this.choice, warn)
    for (const [path, error] of [...this.#errors].slice(0, MAX_NAMED_FILES)) {
      if (error.code === 'denied') warn('A file that may not be read was passed over.')
      else warn(`${inline(path)} was passed over: ${error.message}.`)
    }
    this.setupFiles.warnOfUnread()
  }
}
