import type {Middleware} from '../../types/extension.d.ts'
import type {Answer, Pageable} from '../base/answer.ts'
import type {ArgumentsOf, Parameters} from '../base/arguments/parameters.ts'
import type {Deadline} from '../base/deadline.ts'
import type {Reply} from '../base/envelope.ts'
import type {Environment} from '../base/folders.ts'
import type {Program} from '../base/process/programs.ts'
import type {Surroundings} from '../base/surroundings.ts'
import type {PermissionRequest} from '../services/access/approval.ts'
import type {Confinement} from '../services/access/boundary.ts'
import type {PermissionProfile, StepToConfirm} from '../services/access/policy.ts'
import type {Prompt} from '../services/access/prompt.ts'
import type {Subject} from '../services/access/rules.ts'
import type {ChangeAnswer} from '../services/changes/answer.ts'
import type {Proposal} from '../services/changes/proposal.ts'
import type {Config} from '../services/config/config.ts'
import type {Bridge} from '../services/emacs/bridge.ts'
import type {UnsavedFiles} from '../services/emacs/unsaved.ts'
import type {TranscriptStyle} from '../services/transcript/view.ts'

/** All that there is to know about a tool. Its flags, help, manual, JSON Schema and Lisp spec derive from this. */
export type Tool<P extends Parameters = Parameters> = Definition<P> &
  (
    | {run(args: ArgumentsOf<P>, context: Context): Promise<Answer | Pageable>}
    // A tool that has something to check or to show before the user is asked.
    | {prepare(args: ArgumentsOf<P>, context: Context): Promise<Action>}
    // A tool that changes files only says what should happen. It writes nothing itself.
    | {
        plan(args: ArgumentsOf<P>, context: Context): Promise<Proposal>
        /** For slow work that no other change should have to wait for. */
        beforeLock?(args: ArgumentsOf<P>, context: Context): Promise<unknown>
      }
  )

interface Definition<P extends Parameters> extends PermissionProfile {
  /** For a model: when to call the tool, its limits, what to call next. The first sentence is its title. */
  description: string
  category: string
  tags: string[]
  /** What permission rules are matched against. By default, its path arguments. */
  subjects?(args: ArgumentsOf<P>, config: Config): Subject[]
  /** For a tool that writes, but with some arguments only reads. Such a call is judged as a dry run is. */
  isRead?(given: Record<string, unknown>): boolean
  /** The tool is available when any one of these is installed. */
  needsOneOf?: Program[]
  /** Those of `needsOneOf` that would work in this environment. */
  needsHere?(env: Environment): Program[]
  /** For a tool that is off until the config turns it on. */
  isEnabled?(config: Config): boolean
  /** It reports the mistakes of a broken config itself, and runs with the defaults meanwhile. */
  checksConfig?: true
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
  extends Partial<Pick<PermissionRequest, 'subjects' | 'caution' | 'substance' | 'effect' | 'permissionDefaults'>> {
  /** What it would do, as an order: "fetch https://example.org". */
  title: string
  preview: string
  /** It does no harm by itself, and ends in `context.propose`. The call's approval is then for that change. */
  leadsToChange?: boolean
  run(): Promise<Answer | Pageable>
}

export interface Example {
  title: string
  /** The words after the command's name. */
  argv: string[]
}

/** The other tools, and all else that the user's extensions have registered. */
export interface Toolbox {
  /** A tool that a model may call, by any of its names. */
  findTool(name: string): Promise<Tool>
  /** As gtools comes with it, though an extension may have replaced it. */
  findBuiltIn(name: string): Promise<Tool | undefined>
  listTools(): Promise<Tool[]>
  /** The commands about gtools itself. */
  listUtilities(): Promise<Tool[]>
  middleware: Hooks[]
  transcriptStyle: TranscriptStyle
  /** Each call hears of extensions that did not load. An error that one did not catch is told only once. */
  takeWarnings(): string[]
}

export interface Hooks extends Middleware {
  /** The extension that has registered them. */
  file: string
}

/** What one call gives to its command. Code below the commands declares the few members that it needs, and gets those. */
export interface Context extends Deadline, Surroundings, Confinement {
  config: Config
  /** The most bytes that the text view may have. */
  budget: number
  bridge: Bridge
  unsaved: UnsavedFiles
  toolbox: Toolbox
  /** Holds something that the tool came across, such as the host of a redirect, to the user's deny rules. */
  refuseIfDenied(subject: Subject): void
  /** Asks about one step on the way, apart from the call itself. True if the user said yes, false if nobody need be asked. */
  confirmStep(step: StepToConfirm): Promise<boolean>
  /** Whether somebody attends to this call, so that it may put a question that it could do without. */
  canAskUser(): boolean
  /** Puts a question to the user, with the clock stopped. Null if they decline to answer. */
  askUser(prompt: Prompt): Promise<string | null>
  /** Runs another tool, under the same permissions. */
  callTool(name: string, args: Record<string, unknown>): Promise<Reply>
  /** What the user has approved: the call's own question, and those about steps on the way. */
  approval: {token: string | undefined; stepTokens: string[]}
  /** Takes the write path with its question, for an action that `leadsToChange`. */
  propose(plan: () => Promise<Proposal>): Promise<ChangeAnswer>
  /** Takes the write path without asking, for a change that is part of an action that the user has approved. */
  change(plan: () => Promise<Proposal>): Promise<ChangeAnswer>
}

/** The first sentence of a description. */
export const titleOf = ({description}: {description: string}): string => description.split(/\.(?: |$)/)[0] ?? ''
