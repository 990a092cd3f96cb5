// What a call and the daemon say to each other: a line of JSON each way. A second line from the call means "wrap up".
import type {ErrorCode} from '../../../base/errors.ts'
import type {Environment} from '../../../base/folders.ts'
import type {Config} from '../../../services/config/config.ts'

/** All that the daemon knows of the call. Its paths are real and absolute. */
export interface DaemonCaller {
  path: string
  roots: string[]
  workingDirectory: string
  env: Environment
  /** The text of each unsaved buffer, by path. */
  unsaved: Record<string, string>
  /** Servers that run a project's code, and may this once. */
  trusted: Start[]
}

export interface Start {
  server: string
  root: string
}

export interface DaemonSettings {
  build: string
  config: Config['lsp']
}

export interface DaemonRequest {
  operation: string
  args: object
  caller: DaemonCaller
  /** A daemon with other settings makes way for a new one. */
  settings: DaemonSettings
}

export interface Finding<Result> {
  result: Result
  /** Why the result may be incomplete. */
  doubts: string[]
  /** Source files with the lock of an Emacs, whose text the call did not bring. */
  locked: string[]
}

export type DaemonResponse<Result> =
  | Finding<Result>
  | {error: {code: ErrorCode; message: string; hint: string; details: Record<string, unknown>}}
  | {untrusted: Start}
  | {isOutdated: true}

export interface Place {
  path: string
  line: number
  column: number
  /** Its line of code. */
  text: string
}

export interface SymbolPosition {
  line?: number
  column?: number
  symbol?: string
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

export interface Rewrite {
  path: string
  before: string
  after: string
}
