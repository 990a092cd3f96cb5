// What the language servers find, as it travels from the daemon to a call. Paths are real and absolute, and nothing is
// confined yet: the call does that. Lines and columns count from 1, and columns count code points.

export interface Place {
  path: string
  line: number
  column: number
  /** Its line of code. */
  text: string
}

export interface SymbolInfo {
  path: string
  name: string
  /** Such as `Class/method`. */
  name_path: string
  kind: string
  line: number
  column: number
  start_line: number
  end_line: number
}

export interface Problem extends Place {
  severity: 'error' | 'warning'
  message: string
  code: string | null
}

/** The places where a name stands as text that the server did not account for. */
export interface UnaccountedPlaces {
  places: Place[]
  total: number
}

export interface Inspection {
  name: string
  signature: string | null
  docs: string
  definition: Place | null
  symbol: SymbolInfo | null
  body: {start_line: number; text: string} | null
  /** Null where the server cannot tell. */
  implementations: Place[] | null
  /** The file of each reference, without the declaration. */
  references: string[]
}

export interface CheckedFiles {
  problems: Problem[]
  checked: string[]
}

/** The whole text of a file, before and after a change. */
export interface Rewrite {
  path: string
  before: string
  after: string
}

/** The problems that a change would add. */
export interface IntroducedProblems {
  problems: Problem[]
  /** How many files were compared. */
  checked: number
  /** How many files the change may affect. */
  affected: number
}

export interface ProposedRename {
  oldName: string
  count: number
  rewrites: Rewrite[]
  unaccounted: UnaccountedPlaces
  /** Files of the change in which the new name is already used. */
  clashes: string[]
  /** Other methods that keep the old name. */
  namesakes: SymbolInfo[]
  introduced: IntroducedProblems
}

export interface ProposedEdit {
  symbol: SymbolInfo
  rewrite: Rewrite
  introduced: IntroducedProblems
}

export interface ServerStatus {
  server: string
  root: string
  state: 'starting' | 'indexing' | 'ready' | 'stopped'
  pid: number | null
  memory_bytes: number | null
  open_files: number
  last_errors: string[]
}
