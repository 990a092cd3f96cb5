import type {Folders} from '../../../base/folders.ts'
import type {CodeCaller, Withheld} from '../protocol/operations.ts'
import type {ClosedFiles} from './closed-files.ts'

/** What all that work on one call share. */
export interface CodeCall {
  caller: CodeCaller
  folders: Folders
  /** Aborts when it is time to answer with what there is. */
  softDeadline: AbortSignal
  closed: ClosedFiles
  withheld: Set<Withheld>
  /** Why the answer may be incomplete. */
  doubts: Set<string>
  /** The guessed encoding of each file that the call has read in one. */
  guesses: Map<string, string>
  /** A path as the caller knows it. */
  showPath(path: string): string
}
