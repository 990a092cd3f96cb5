// All that a call can ask of the language servers in the daemon. A `CodeQuestion` is an operation that takes the
// `CodeCaller` beside its own arguments. Its `CodeOutcome` is either a `Finding`, whose results findings.ts describes,
// or the name of a server that the user must trust first.
import type {Environment} from '../../../base/folders.ts'
import type {Config} from '../../../services/config/config.ts'
import {defineOperation, type Operation} from '../../../services/daemon/resident.ts'
import type {
  CheckedFiles,
  Inspection,
  OutlineEntry,
  Place,
  ProjectMap,
  ProposedEdit,
  ProposedRename,
  ServerStatus,
  SymbolInfo,
  UncountedPlaces,
} from './findings.ts'

export const RESIDENT_NAME = 'code'

export type LspConfig = NonNullable<Config['lsp']>

/** All that the daemon knows of the call. Its paths are real and absolute. */
export interface CodeCaller {
  /** The file or folder that the question is about. */
  path: string
  roots: string[]
  workingDirectory: string
  secrets: Config['secrets']
  /** The patterns of the deny rules that close a file to reading. */
  deniedPaths: string[]
  env: Environment
  config: LspConfig
  /** The text of each unsaved buffer, by path. */
  unsaved: Record<string, string>
  /** Servers that run a project's code, and may do so for this call. */
  trusted: ServerInProject[]
}

export interface ServerInProject {
  server: string
  root: string
}

/** What a result may be missing. */
export interface FindingGaps {
  /** Why the result may be incomplete. */
  doubts: string[]
  /** Source files with the lock of an Emacs, whose text the call did not bring. */
  locked: string[]
}

/** What was kept back because of a closed file: its values from the server, the server's words, or the file itself. */
export type Withheld = 'values' | 'words' | 'files'

export interface Finding<Result> extends FindingGaps {
  result: Result
  /** Who has answered: the names of servers, and `syntax`. */
  sources: string[]
  withheld: Withheld[]
  /** The files that were read in a guessed encoding, whether or not the result is about them. */
  guesses: {path: string; encoding: string}[]
}

export type CodeOutcome<Result> = {finding: Finding<Result>} | {untrusted: ServerInProject}

export type CodeQuestion<Args, Result> = Operation<{caller: CodeCaller; args: Args}, CodeOutcome<Result>>

export interface SymbolPosition {
  line?: number
  column?: number
  symbol?: string
}

export interface SymbolQuery {
  query: string
  kind: string | undefined
  exact: boolean
  /** Gives only one of a declaration and its definition. */
  isDistinct?: boolean
}

export interface SymbolFilter {
  max_depth?: number
  kind?: string
  name_contains?: string
}

export interface MapQuery {
  filter: SymbolFilter
  offset: number
  limit: number
}

export interface SymbolEdit {
  symbol: string
  operation: 'replace' | 'insert-before' | 'insert-after'
  text: string
  line: number | undefined
}

const defineQuestion = <Args, Result>(name: string): CodeQuestion<Args, Result> =>
  defineOperation(`${RESIDENT_NAME}/${name}`)

export const QUESTIONS = {
  /** Returns when the file's server is ready, if it has one. */
  start: defineQuestion<null, void>('start'),
  outline: defineQuestion<SymbolFilter, OutlineEntry[]>('outline'),
  map: defineQuestion<MapQuery, ProjectMap>('map'),
  find: defineQuestion<SymbolQuery, SymbolInfo[]>('find'),
  inspect: defineQuestion<SymbolPosition, Inspection>('inspect'),
  definition: defineQuestion<SymbolPosition, {name: string; places: Place[]}>('definition'),
  references: defineQuestion<
    SymbolPosition & {includeDeclaration: boolean},
    {name: string; kind?: string; places: Place[]} & UncountedPlaces
  >('references'),
  /** The symbol around each place. It is apart from `references`, as only the references on one page need it. */
  enclosing: defineQuestion<Omit<Place, 'text'>[], (string | null)[]>('enclosing'),
  diagnostics: defineQuestion<null, CheckedFiles & {unchecked: string[]}>('diagnostics'),
  rename: defineQuestion<SymbolPosition & {newName: string}, ProposedRename>('rename'),
  edit: defineQuestion<SymbolEdit, ProposedEdit>('edit'),
}

export interface RunningServers {
  daemonPid: number
  servers: ServerStatus[]
}

/** It starts no server, and keeps none from retiring. */
export const STATUS = defineOperation<null, RunningServers>(`${RESIDENT_NAME}/status`)
