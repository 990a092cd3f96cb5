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
  /** In Lisp, the macro that defines it, and whether it has an autoload cookie. */
  definer?: string
  autoload?: boolean
}

export interface OutlineEntry extends Omit<SymbolInfo, 'path'> {
  depth: number
  signature: string
  /** Its name path, less that of the symbol around it. */
  label: string
}

export interface MappedFile {
  path: string
  /** What its first line says that it is. */
  title: string | null
  /** How many other files name one of its definitions. */
  referenced_by: number
  symbol_total: number
  /** The main ones, in the order of the file. */
  symbols: OutlineEntry[]
}

export interface ProjectMap {
  files: MappedFile[]
  total: number
}

export interface Problem extends Place {
  severity: 'error' | 'warning'
  message: string
  code: string | null
}

export interface SomePlaces {
  places: Place[]
  total: number
}

/** Where a name stands that was not counted as the symbol. */
export interface UncountedPlaces {
  /** In code, and not shown to be another symbol. */
  unresolved: SomePlaces
  /** Only Lisp has these apart. */
  inDocstrings?: SomePlaces
  /** In comments, in strings and in files that are no code, and the other symbols of that name. */
  others: SomePlaces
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
  /** How many more places may be references. */
  unresolved: number
  /** Its references are all uses of its name, as nothing could tell it from its namesakes. */
  isByName?: boolean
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
  /** Why no file counts as compared, though some problems may have been found. */
  obstacle?: string
}

export interface ProposedRename extends UncountedPlaces {
  oldName: string
  count: number
  rewrites: Rewrite[]
  /** The names that are made from it, and change with it. */
  alsoRenamed: {from: string; to: string}[]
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
  /** One that is degraded answers, but has not loaded all of the project. */
  state: 'starting' | 'indexing' | 'ready' | 'degraded' | 'stopped'
  /** Null where the server has not said. */
  health: 'ok' | 'warning' | 'error' | null
  /** What is wrong, and the remedy. */
  health_message: string | null
  pid: number | null
  memory_bytes: number | null
  open_files: number
  last_errors: string[]
}
