import type {Arguments, Parameters} from './arguments/parameters.ts'
import type {Change} from './changes/carry-out.ts'
import type {Proposal} from './changes/change-set.ts'
import type {Boundary} from './confine/boundary.ts'
import type {Deadline} from './deadline.ts'
import type {Bridge} from './emacs/bridge.ts'
import type {UnsavedFiles} from './emacs/unsaved.ts'
import type {Reply} from './envelope.ts'
import type {Request} from './permissions/approval.ts'
import type {Decision, Effect, Mode} from './permissions/modes.ts'
import type {Subject} from './permissions/rules.ts'
import type {Program} from './process/programs.ts'
import type {Prompt} from './prompt.ts'
import type {Config} from './settings/config.ts'

/** All that there is to know about a tool. Its flags, help, manual, JSON Schema and Lisp spec derive from this. */
export type Tool<P extends Parameters = Parameters> = Definition<P> &
  (
    | {run(args: Arguments<P>, context: Context): Promise<Answer | Pageable>}
    // A tool that has something to check or to show before the user is asked.
    | {prepare(args: Arguments<P>, context: Context): Promise<Action>}
    // A tool that changes files only says what should happen. It writes nothing itself.
    | {
        plan(args: Arguments<P>, context: Context): Promise<Proposal>
        /** For slow work that no other change should have to wait for. */
        beforeLock?(args: Arguments<P>, context: Context): Promise<unknown>
      }
  )

interface Definition<P extends Parameters> {
  name: string
  aliases?: string[]
  /** For a model: when to call the tool, its limits, what to call next. The first sentence is its title. */
  description: string
  category: string
  tags: string[]
  effect: Effect
  /** Where the tool is not to be treated as its effect usually is. */
  permissionDefaults?: Partial<Record<Mode, Decision>>
  /** The permission modes in which it exists. By default, all. */
  modes?: Mode[]
  /** What permission rules are matched against. By default, its path arguments. */
  subjects?(args: Arguments<P>, config: Config): Subject[]
  /** It is about gtools itself, and for the user: no model is offered it, and no permission rule applies. */
  isUtility?: true
  /** The tool is available when any one of these is installed. */
  needsOneOf?: Program[]
  /** For a tool that is off until the config turns it on. */
  isEnabled?(config: Config): boolean
  /** Its deadline in seconds, unless the caller sets one. By default, that of most tools. */
  timeout?: number
  /** Lisp calls are positional, so new parameters are only ever appended. */
  parameters: P
  /** The argument that is this tool's budget. A budget that the caller gives still caps it. */
  budgetArgument?: NoInfer<keyof P & string>
  /** What a person may type without a flag. By default, the first parameter. */
  positionals?: NoInfer<keyof P & string>[]
  examples: Example[]
}

/** A call that has passed its checks. */
export interface Action
  extends Partial<Pick<Definition<Parameters>, 'effect' | 'permissionDefaults'>>,
    Partial<Pick<Request, 'subjects' | 'caution'>> {
  /** What it would do, as an order: "fetch https://example.org". */
  title: string
  preview: string
  run(): Promise<Answer | Pageable>
}

export interface Example {
  title: string
  /** The words after the command's name. */
  argv: string[]
}

/** What one call gives to its tool. */
export interface Context extends Deadline {
  boundary: Boundary
  config: Config
  /** The most bytes that the text view may have. */
  budget: number
  /** The chat that the call belongs to, if the caller has said. */
  conversation: string | null
  emacs: Bridge
  unsaved: UnsavedFiles
  warn(message: string): void
  /** Whether a path that the tool came across is a secret. If so, the caller is told that something was withheld. */
  withholds(absolutePath: string): boolean
  /** Holds something that the tool came across, such as the host of a redirect, to the user's deny rules. */
  refuseIfDenied(subject: Subject): void
  /** Asks about one step on the way, apart from the call itself. True if the user said yes, false if nobody need be asked. */
  confirm(step: {title: string; caution: string; preview: string}): Promise<boolean>
  /** Puts a question to the user, with the clock stopped. Null if they decline to answer. */
  ask(prompt: Prompt): Promise<string | null>
  /** Runs another tool, under the same permissions. */
  call(name: string, args: Record<string, unknown>): Promise<Reply>
  /** Takes the write path without asking, for a change that is part of an action that the user has approved. */
  change(plan: () => Promise<Proposal>): Promise<Change>
}

export interface Answer {
  summary: string
  data: object
  /** The data as a model reads it. */
  content: string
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
}
