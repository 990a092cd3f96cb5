import type {ChangeSet} from './change-set.ts'
import type {GitChange} from './git-steps.ts'

/** What a changing tool returns. The pipeline checks, previews, gets approval for, applies and journals it. */
export interface Proposal {
  /** "replace" and "replaced", to stand before the object. */
  verb: [order: string, past: string]
  object: string
  changes: ChangeSet
  /** What it does to repositories, along with the files. */
  git?: GitChange
  data?: object
  /** Its data lacks something, of which a warning tells. */
  isTruncated?: boolean
  /** The ids of the changes that this one takes back, the earliest first. */
  undoes?: string[]
  /** As in the journal's entry. */
  isWholeRevert?: true
  /**
   * What the answer shows in place of the diff, once the change is made. Lines are worth quoting only where the model
   * has not written them out itself.
   */
  shows?: 'only the summary' | 'places' | 'places and removed lines' | 'places and new lines'
  /** For a change whose diff tells little, once it is made: the most lines of it to show. */
  shownLines?: number
  /** A part of it alone would lose or double something, so it is approved whole or not at all. */
  isIndivisible?: boolean
  /** It may write the time of day, which goes on while the user decides. An approval holds for any time of that day. */
  tellsTime?: boolean
  /** Why the user is asked even where changes usually go ahead. */
  caution?: string
}
