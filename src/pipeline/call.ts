import type {Reply} from '../base/envelope.ts'
import type {Surroundings} from '../base/surroundings.ts'
import type {Asker} from '../services/access/prompt.ts'
import type {Options} from '../services/config/options.ts'
import type {Tool, Toolbox} from './tool.ts'

export interface Caller {
  surroundings: Surroundings
  cancel: AbortSignal
  /** Where somebody can be asked. Otherwise a call that needs approval ends as `approval_required`. */
  askUser?: Asker
  toolbox: Toolbox
  workers?: Workers
}

/** Other processes, which take calls that could hold up the rest of a server. Middleware, questions and the log stay. */
export interface Workers {
  takes(tool: Tool): Promise<boolean>
  /** The worker keeps the deadline, and decides whether it is too late to cancel. */
  run(call: WorkerCall, cancel: AbortSignal, askUser?: Asker): Promise<Reply>
}

/** The JSON-RPC request that takes a `WorkerCall` to a worker, and has a `Reply` as its result. */
export const WORKER_METHOD = 'call'

/** The request that takes a `Prompt` back to the server, with the `questionId` of its call. The result is the answer. */
export const QUESTION_METHOD = 'ask'

export interface WorkerCall extends Pick<ToolCall, 'surroundings' | 'options' | 'asked'> {
  tool: string
  /** Only if somebody can be asked. */
  questionId?: number
  given: Record<string, unknown>
}

export interface ToolCall extends Caller {
  /** The model's arguments, unchecked. Waiting for them counts against the deadline. */
  readInput(): Promise<Record<string, unknown>>
  options: Options
  /** The ids of the calls that have led to this one, the outermost first. */
  ancestors?: string[]
  /** The model's own arguments, where the input has passed the middleware already. */
  asked?: Record<string, unknown>
}
