// The API of an extension: a module in $XDG_CONFIG_HOME/gtools/extensions whose default export is an `Extension`.

export type Extension = (gtools: Gtools) => void | Promise<void>

export interface Gtools {
  version: string
  tools: {
    register<Args = Arguments>(tool: ToolDefinition<Args>): void
    /** Removes a built-in tool, or one of an earlier extension. */
    unregister(name: string): void
  }
  middleware(hooks: Middleware): void
  transcript: {
    /** How the calls of one tool are shown. */
    display(tool: string, display: Display): void
    group(group: Group): void
    /** The first that is registered is the outermost. */
    wrap(renderer: (call: LoggedCall, next: (call: LoggedCall) => View) => View | string): void
  }
}

export type Arguments = Record<string, unknown>

export type Effect = 'read' | 'network' | 'write' | 'execute'

export type Mode = 'normal' | 'plan' | 'apply' | 'yolo'

export interface ToolDefinition<Args = Arguments> {
  /** Lower case, with underscores. */
  name: string
  execute(args: Args, context: ToolContext): ToolResult | Promise<ToolResult>
  description?: string
  parameters?: ObjectSchema
  /** By default, `execute`. */
  effect?: Effect
  category?: string
  tags?: string[]
  summary?: string | ((args: Args, result: ToolResult) => string)
  /** The permission modes in which it exists. */
  modes?: Mode[]
  permissionDefaults?: Partial<Record<Mode, 'allow' | 'ask' | 'deny'>>
  /** What the `command` of a permission rule is matched against, and what the user is offered to allow. */
  approvalPatterns?(args: Args): string[]
  /** Runs before the user is asked. To refuse the call, throw or return an error. A string is the preview. */
  preflight?(args: Args, context: PreflightContext): PreflightResult | Promise<PreflightResult>
  /** The arguments that are paths, which `execute` then gets real and absolute; or the paths that a call will touch. */
  paths?: string[] | ((args: Args) => string[])
  /** Needed to take the name of another tool. */
  override?: boolean
  display?: Display
}

export interface ObjectSchema {
  type?: 'object'
  properties?: Record<string, ValueSchema>
  required?: string[]
}

export interface ValueSchema {
  type: 'string' | 'integer' | 'number' | 'boolean' | 'array'
  description?: string
  enum?: string[]
  minimum?: number
  maximum?: number
  default?: string | number | boolean
  items?: {type: 'string'} | ObjectSchema
}

/** A text, a text with a verdict, or any data that JSON can hold. */
export type ToolResult = string | {content: string; isError?: boolean} | object | number | boolean | null | undefined

export type PreflightResult = string | {content: string; isError: true} | undefined

export interface PreflightContext {
  /** Aborts at the deadline, and when the call is cancelled. */
  signal: AbortSignal
  cwd: string
  conversation: string | null
  warn(message: string): void
}

export interface ToolContext extends PreflightContext {
  /** Runs another tool under the same permissions. If that fails, this throws an error with its `code` and `hint`. */
  call(name: string, args?: Arguments): Promise<Result>
  /** Waits for the user, with the deadline stopped. It throws if nobody can be asked, or if they decline to answer. */
  ask(question: string | {question: string; detail?: string; choices?: string[]}): Promise<string>
}

export interface Call {
  name: string
  args: Arguments
  effect: Effect
  conversation: string | null
}

export interface Result {
  ok: boolean
  summary: string
  /** What a model reads, below the summary. */
  content: string
  data: object | null
  truncated: boolean
  next: Arguments | null
  warnings: string[]
  error: {code: string; message: string; hint: string} | null
}

// biome-ignore lint/suspicious/noConfusingVoidType: a hook without a return statement must type-check
type Replacement<Value> = Value | void | Promise<Value | void>

/** A hook that returns nothing changes nothing. One that throws fails the call. */
export interface Middleware {
  onCall?(call: Call): Replacement<Pick<Call, 'args'>>
  /** A string replaces the content. Whether the call has succeeded cannot be changed. */
  onResult?(
    result: Result,
    call: Call,
  ): Replacement<string | Partial<Pick<Result, 'summary' | 'content' | 'data' | 'warnings'>>>
  onResponse?(message: string, about: {conversation: string | null}): Replacement<string>
}

/** A line of the transcript, in format 1. */
export interface LoggedCall {
  version: 1
  id: string
  /** The id of the call that made this one. */
  parent: string | null
  conversation: string
  /** When it started. */
  time: string
  cwd: string
  tool: string
  category: string
  tags: string[]
  effect: Effect
  /** Without texts and secrets. */
  arguments: Arguments
  summary: string
  decision: 'allowed' | 'approved' | 'asked' | 'refused' | 'denied'
  /** A code, or null. */
  error: string | null
  /**
   * `failed` if the call has an error, or if its work has failed, as when a shell command exits with status 1 or a Babel
   * block fails. Lines of release 0.1.0 lack this key, but a display always gets it.
   */
  outcome?: 'done' | 'failed'
  /** True if the summary says no more than that the call is over. The usual title then shows an argument instead. */
  bare_summary?: boolean
  /** What the call asked to do, where a client has since noted the user's refusal. */
  request?: string
  duration_ms: number
  /** Of the text view, in bytes. */
  size: number
  change_id: string | null
  /** Shared by a call that asked and by what came of it. */
  question: string | null
}

export interface View {
  title: string
  /** Shown below the title. */
  body?: string
  /** Stands for the call in the line of a folded group. */
  compact?: string
}

export interface Display {
  title?(call: LoggedCall): string
  body?(call: LoggedCall): string
  compact?(call: LoggedCall): string
  /** Instead of the other three. */
  render?(call: LoggedCall): View | string
}

export interface Group {
  name: string
  /** A call belongs to it when it fits any of these. Tool names may have wildcards. */
  select: {tools?: string[]; categories?: string[]; tags?: string[]; effects?: Effect[]}
  /** The fewest adjacent calls that make a group. By default, 2. */
  min?: number
  /** Adjacent calls stay apart if this gives them different keys. */
  bucket?(call: LoggedCall): string
  /** By default, `folded`. */
  view?: 'folded' | 'open'
}
