// What a tool returns. An `Answer` says in typed fields what it is, so that no front end has to read its summary or
// its data. The pipeline makes it fit the budget, and turns it into a `Reply` with an envelope.

/** A call can do its job and still have failed at the work, as when the command that it ran exits with an error. */
export type Outcome = 'done' | 'failed' | 'refused'

/** Files or buffers that a call has written. */
export interface MadeChange {
  /** Its place in the journal. An extension's own writing has none. */
  id: string | null
}

/** A file that belongs to the answer, for a client that can show it to the model. */
export interface Attachment {
  path: string
  mediaType: string
}

export interface Answer {
  summary: string
  data: object
  /** The data as a model reads it. */
  content: string
  /** By default, `done`. */
  outcome?: Outcome
  changes?: MadeChange[]
  attachments?: Attachment[]
  /** The summary says no more than that the call is over, so the transcript shows its arguments instead. */
  hasBareSummary?: boolean
  warnings?: string[]
  /** The arguments to change in order to continue from here. */
  resume?: Record<string, unknown>
  /** Something was left out that no further call can page to. */
  truncated?: boolean
}

/** An answer that can be given with fewer items, so that the pipeline can make it fit the budget. */
export interface Pageable {
  itemCount: number
  withFirst(itemCount: number): Answer
  /** For an answer that is best kept shorter than others. A budget that the caller gives holds instead. */
  defaultBudget?: number
}

/** Adds a warning to the answer. The same warning is given only once. */
export type Warn = (message: string) => void
