// A checker or a compiler runs with the user's rights, so its messages may quote what a model must not read.
import {tryTargetAt} from '../../base/entries.ts'
import {clip, count, inline} from '../../base/wording.ts'
import type {Boundary, Confinement} from '../../services/access/boundary.ts'
import {containsPrivateKey} from '../../services/access/private-key.ts'
import {isWithinReach} from '../../services/emacs/reach.ts'
import type {EditorProblem} from '../../services/emacs/shapes.ts'
import {holdsPrivateKey} from '../../services/text/file.ts'

const MAX_MESSAGE_LENGTH = 500

/** What lies between blanks, quotes and brackets. With a dot, a slash or an underscore, it could name a file. */
const WORD = /[^\s"'`‘’“”<>()[\]{}:,;=]+/g

const WITHHELD_MESSAGE = '(withheld, as it may quote a file that is secret or outside the roots)'

/** As an answer shows it. */
export interface ShownProblem extends Omit<EditorProblem, 'file'> {
  /** Null where it is in a buffer without a file, or its file was not found. */
  path: string | null
  code?: string | null
}

export const SEVERITY_RANK = {error: 0, warning: 1, note: 2}

/** Judges what the messages of one answer say of files. Many name the same file, which is looked at once. */
export class ProblemFilter {
  readonly #isClosed = new Map<string, boolean>()

  constructor(private readonly boundary: Boundary) {}

  isClosed(file: string): boolean {
    const isClosed =
      this.#isClosed.get(file) ?? (!isWithinReach(file, this.boundary) || holdsPrivateKey(file, this.boundary))
    this.#isClosed.set(file, isClosed)
    return isClosed
  }

  /** Whether a text names a closed file. That must exist, or `process.env` and `/api/users` would count. */
  #namesClosedFile(text: string, folders: string[]): boolean {
    return (text.match(WORD) ?? [])
      .filter((word) => /[./_]/.test(word))
      .flatMap((word) => folders.map((folder) => this.boundary.absolute(word.replace(/\.+$/, ''), folder)))
      .some((file) => tryTargetAt(file)?.isFile() && this.isClosed(file))
  }

  /** The message on one line, or a note in its place. `cause` is more text that may name what the message quotes. */
  showMessage(message: string, folders: string[], cause = ''): string {
    const shown = clip(message.trim().replace(/\s*\n\s*/g, ' '), MAX_MESSAGE_LENGTH)
    const mayQuote = containsPrivateKey(message) || this.#namesClosedFile(`${message}\n${cause}`, folders)
    return mayQuote ? WITHHELD_MESSAGE : shown
  }
}

export function warnOfWithheld(amount: number, source: string, {warn}: Pick<Confinement, 'warn'>): void {
  if (amount > 0)
    warn(`Withheld: ${count(amount, 'message')} of ${source} in files that are secret or outside the roots.`)
}

export const explainCaution = (caution: string): string =>
  `${caution}, so its text was withheld. read_buffer asks the user for it.`

export function describeProblem({path, line, column, severity, message, code}: ShownProblem): string {
  const place = [path && inline(path), line, line && column].filter(Boolean).join(':')
  return `${place ? `${place}: ` : ''}${severity}: ${message}${code ? ` [${code}]` : ''}`
}
