import {validateArguments} from './arguments/validate.ts'
import {admitArguments} from './confine/admit-arguments.ts'
import {Boundary} from './confine/boundary.ts'
import {WITHHELD_WARNING} from './confine/secrets.ts'
import {withDeadline} from './deadline.ts'
import {failure, type Reply, success} from './envelope.ts'
import {fitToBudget} from './paging/fit.ts'
import {loadConfig} from './settings/config.ts'
import type {Options} from './settings/options.ts'
import type {Answer, Context, Tool} from './tool.ts'

export interface Call {
  /** The model's arguments, unchecked. Waiting for them counts against the deadline. */
  readInput(): Promise<Record<string, unknown>>
  options: Options
  cancel: AbortSignal
}

/** The one way in which a tool runs: validate, confine, execute, fit to the budget. It never throws. */
export async function runTool(tool: Tool, {readInput, options, cancel}: Call): Promise<Reply> {
  const warnings = new Set<string>()
  const warn = (message: string): void => void warnings.add(message)
  try {
    return await withDeadline(options.timeout, cancel, async (deadline) => {
      const given = validateArguments(tool.parameters, await readInput(), warn)
      const boundary = new Boundary(options.roots, await loadConfig())
      const context: Context = {
        ...deadline,
        boundary,
        budget: options.budget,
        warn,
        withholds(path) {
          const isSecret = boundary.secrets.has(path)
          if (isSecret) warn(WITHHELD_WARNING)
          return isSecret
        },
      }
      const result = await tool.run(admitArguments(tool.parameters, given, boundary), context)
      const reply = (answer: Answer): Reply => success(tool.name, answer, given, [...warnings])
      return 'withFirst' in result ? fitToBudget(result, options.budget, reply) : reply(result)
    })
  } catch (error) {
    return failure(tool.name, error, [...warnings])
  }
}
