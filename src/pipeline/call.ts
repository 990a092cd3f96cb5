import type {Surroundings} from '../base/surroundings.ts'
import type {Asker} from '../services/access/prompt.ts'
import type {Options} from '../services/config/options.ts'
import type {Toolbox} from './tool.ts'

export interface Caller {
  surroundings: Surroundings
  cancel: AbortSignal
  /** Where somebody can be asked. Otherwise a call that needs approval ends as `approval_required`. */
  askUser?: Asker
  toolbox: Toolbox
}

export interface ToolCall extends Caller {
  /** The model's arguments, unchecked. Waiting for them counts against the deadline. */
  readInput(): Promise<Record<string, unknown>>
  options: Options
  /** The ids of the calls that have led to this one, the outermost first. */
  ancestors?: string[]
}
