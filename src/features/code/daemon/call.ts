// The state of one call in the daemon, and the two ways in which its work meets the soft deadline.
import {once} from 'node:events'
import {isToolError} from '../../../base/errors.ts'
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

/** Does what would make an answer complete. If time runs out first, the answer carries the `doubt`. */
export async function ifInTime({doubts}: CodeCall, doubt: string, work: () => Promise<void>): Promise<void> {
  try {
    await work()
  } catch (error) {
    if (!isToolError(error, 'not_ready')) throw error
    doubts.add(doubt)
  }
}

/** Waits for work that goes on whatever becomes of this call. Throws if the soft deadline comes first. */
export async function waitInTime({softDeadline}: CodeCall, work: Promise<unknown>): Promise<void> {
  if (!softDeadline.aborted) await Promise.race([work, once(softDeadline, 'abort')])
  softDeadline.throwIfAborted()
}
