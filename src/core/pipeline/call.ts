import type {Middleware} from '../../../types/extension.d.ts'
import type {Asker} from '../prompt.ts'
import type {Options} from '../settings/options.ts'
import type {Tool} from '../tool.ts'

/** What a front end lends to a call. */
export interface Caller {
  cancel: AbortSignal
  /** Where somebody can be asked. Otherwise a call that needs approval ends as `approval_required`. */
  ask?: Asker
  /** Where the user has extensions. */
  toolbox?: Toolbox
}

export interface Toolbox {
  find(name: string): Promise<Tool>
  findBuiltIn(name: string): Promise<Tool | undefined>
  middleware: Hooks[]
  /** Of extensions that did not load. */
  warnings: string[]
}

export interface Hooks extends Middleware {
  /** The extension that has registered them. */
  file: string
}

export interface Call extends Caller {
  /** The model's arguments, unchecked. Waiting for them counts against the deadline. */
  readInput(): Promise<Record<string, unknown>>
  options: Options
  /** The ids of the calls that have led to this one, the outermost first. */
  ancestors?: string[]
}
