// The form of the entries in servers.ts. Each optional key of a `ServerSpec` names one way in which a server differs
// from the others. The code that makes up for it lies in ../daemon, wherever that key is read.
import type {Diagnostic} from 'vscode-languageserver-protocol'
import type {Environment, Folders} from '../../../base/folders.ts'
import type {Problem} from '../protocol/findings.ts'
import type {ImportRules} from './imports.ts'

/** How a language writes what a mask leaves out (see masks.ts). */
export interface Literals {
  comment: RegExp
  string: RegExp
  character?: RegExp
}

export interface Language {
  /** The language id of each extension. */
  extensions: Record<string, string>
  /** A project's root is the nearest folder that has the first of these that there is. */
  rootMarkers: string[]
  /** The root is the outermost folder with any marker instead, as one server handles nested packages. */
  usesOutermostRoot?: boolean
  /** Names of files whose change restarts the server. By default, the root markers. */
  configFiles?: RegExp
  /** The characters that a name may have beside letters, digits and `_`. */
  nameCharacters?: string
  keywords?: string[]
  hasKeywordsAsMembers?: boolean
  /**
   * A rename stops at an import or an export, as `old as new`. Servers can be told not to, but then also change the
   * key of a shorthand property.
   */
  renamesByAlias?: boolean
  imports?: ImportRules
  literals?: Literals
}

export interface LaunchSite {
  spec: ServerSpec
  executable: string
  env: Environment
  root: string
  /** The repository around the root. */
  scope: string
  folders: Folders
  /** What the server's executable prints with these arguments. */
  outputOf(args: string[]): string
}

/** What a start in one root adds to a spec. */
export interface Launch {
  args: string[]
  /** These three take the place of the spec's own. */
  env?: Environment
  settings?: Record<string, unknown>
  initializationOptions?: unknown
  /** Whether what it was started with has changed outside the project's files. Each call asks, with its environment. */
  isOutdated?(env: Environment, hasFault: boolean): boolean
  /** Without it, the server's diagnostics are only a part of the errors. */
  compiler?: Compiler
  readySignal?: ReadySignal
  /** The files that the server indexes without being shown them. */
  indexed?: Set<string>
  /** What the compiler's flags add: the folders in which it finds headers, and the files that it includes unasked. */
  includes?: {folders: string[]; files: string[]}
  /** It ignores the text that it is sent for a header, except in questions about that header. */
  readsIncludesFromDisk?: boolean
}

export interface Compiler {
  name: string
  check(run: RunCommand): Promise<CompilerReport>
}

/** Of the standard error, it gives only the end. */
export type RunCommand = (command: string[], env?: Environment) => Promise<{stdout: string; stderr: string}>

export type CompilerProblem = Omit<Problem, 'text'>

export interface CompilerReport {
  problems: CompilerProblem[]
  /** The files that it has compiled to the end. */
  compiled: Set<string>
  /** Its last words, unless it has succeeded. */
  failure: string | undefined
}

/** Why a server that answers does so from only a part of the project or its libraries. */
export interface ServerFault {
  severity: 'warning' | 'error'
  reason: string
  remedy: string
  /** A change of a source file may mend it, which only a new server would notice. */
  dependsOnSources: boolean
}

/** A notification, and a pattern for its parameters as JSON. */
export interface ReadySignal {
  method: string
  pattern: RegExp
}

export type SendRequest = <Result>(method: string, params: object) => Promise<Result>

export interface ServerSpec extends Language {
  name: string
  command: string[]
  install?: string
  env?: Record<string, string>
  settings?: Record<string, unknown>
  initializationOptions?: unknown
  /** Whether an executable of the right name is the server, for the files of a folder. */
  accepts?(executable: string, env: Environment, folder: string): boolean
  launch?(site: LaunchSite): Launch
  /** Until it sends this, it answers from a part of the project. Without a signal, it is ready when it answers. */
  readySignal?: ReadySignal
  /** Its ready signal is a status, which it also sends when it is busy again. This reads its health from that. */
  faultIn?(status: unknown): ServerFault | undefined
  /** It finds all files, and follows notices of their changes. Any other server has them opened. */
  seesWholeProject?: boolean
  /** It learns of a new or deleted file after a delay, with no signal, so it is restarted instead. A pattern names such files. */
  lagsBehindNewFiles?: boolean | RegExp
  /** It knows a file once it has sent its diagnostics, and still does when that is closed. */
  indexesOnOpen?: boolean
  /** It sees unsaved text only in the file that a question is about, and its renames rewrite whole files. */
  readsOthersFromDisk?: boolean
  /** Its error for a rename of too many files. A plain function or variable is then renamed by its references. */
  renameLimit?: RegExp
  /** Its renames leave out the files that the project's settings exclude, though its references do not. */
  skipsExcludedFiles?: boolean
  /** Its columns are not in UTF-16, and it does not say so. */
  countsCodePoints?: boolean
  /** A pushed diagnostic which says that the server cannot follow a file. */
  cannotFollow?: {pattern: RegExp; cause: string}
  /** Its pushed diagnostics do not say which version of the text they are for. */
  pushesWithoutVersion?: boolean
  /** For a server whose pushed diagnostics come in parts, with no sign of the last. */
  pullDiagnostics?(request: SendRequest, uri: string): Promise<Diagnostic[]>
  /** For a server whose checker may not be installed: a text in which any checker finds a fault. */
  brokenSample?: string
  /** It reads an imported JSON file from the disk, whatever text it is sent. */
  readsJsonFromDisk?: boolean
  /** The sources of its diagnostics that never look beyond the file. */
  singleFileCheckers?: string[]
  /** The user is asked before its first use in a project. A function says so for one root. */
  runsProjectCode?: boolean | ((root: string) => boolean)
}
