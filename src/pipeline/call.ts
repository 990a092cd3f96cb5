// What a front end hands to the pipeline: a `Caller`, which holds for all of its calls, and a `ToolCall` for each.
import type {Middleware} from '../../types/extension.d.ts'
import type {Surroundings} from '../base/surroundings.ts'
import type {Asker} from '../services/access/prompt.ts'
import type {Options} from '../services/config/options.ts'
import type {Tool} from './tool.ts'

export interface Caller {
  surroundings: Surroundings
  cancel: AbortSignal
  /** Where somebody can be asked. Otherwise a call that needs approval ends as `approval_required`. */
  askUser?: Asker
  toolbox: Toolbox
}

/** The other tools, as the user's extensions have left them. */
export interface Toolbox {
  find(name: string): Promise<Tool>
  findBuiltIn(name: string): Promise<Tool | undefined>
  middleware: Hooks[]
  /** Each call hears of extensions that did not load. An error that one did not catch is told only once. */
  takeWarnings(): string[]
}

export interface Hooks extends Middleware {
  /** The extension that has registered them. */
  file: string
}

export interface ToolCall extends Caller {
  /** The model's arguments, unchecked. Waiting for them counts against the deadline. */
  readInput(): Promise<Record<string, unknown>>
  options: Options
  /** The ids of the calls that have led to this one, the outermost first. */
  ancestors?: string[]
}
