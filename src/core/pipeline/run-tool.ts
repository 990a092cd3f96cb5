// The one way in which a tool runs: validate, confine, preflight, permit, execute, fit to the budget, log.
import {validateArguments} from '../arguments/validate.ts'
import {withDeadline} from '../deadline.ts'
import {failure, type Reply, success} from '../envelope.ts'
import {ToolError} from '../errors.ts'
import {fitToBudget} from '../paging/fit.ts'
import type {Question} from '../permissions/approval.ts'
import {approvalPrompt} from '../prompt.ts'
import {type Config, loadConfig} from '../settings/config.ts'
import {approvalOf, DEFAULTS, type Options} from '../settings/options.ts'
import type {Answer, Tool} from '../tool.ts'
import type {Call} from './call.ts'
import {execute} from './execute.ts'

/** One pass through the pipeline, with as much as it came to know. */
export interface Attempt {
  id: string
  startedAt: number
  reply: Reply
  given?: Record<string, unknown>
  config?: Config
  /** It holds whatever a middleware makes of the reply. */
  changeId: string | null
}

let transcript: typeof import('../transcript/log.ts') | undefined

/** It never throws. */
export async function runTool(tool: Tool, call: Call): Promise<Reply> {
  let input: ReturnType<Call['readInput']> | undefined
  const readInput: Call['readInput'] = () => {
    input ??= call.readInput()
    return input
  }
  for (let {options} = call; ; ) {
    const attempted = await attempt(tool, {...call, readInput, options})
    const finish = async (reply: Reply, isRefused = false): Promise<Reply> => {
      if (options.conversation === null || tool.isUtility) return reply
      transcript ??= await import('../transcript/log.ts')
      return transcript.logCall(tool, {...attempted, reply}, {...call, options}, isRefused)
    }
    const {error} = attempted.reply.envelope
    if (error?.code !== 'approval_required' || !call.ask) return finish(attempted.reply)

    // The user takes their time with no lock held and no deadline running. The token notices what changes meanwhile.
    const question = error.details as Question
    try {
      if ((await call.ask(approvalPrompt(question), call.cancel)) !== 'yes' && !call.cancel.aborted) {
        const refusal = new ToolError('denied', `The user refused to ${question.title}`, 'Do not repeat it unasked.')
        return finish(failure(tool.name, refusal), true)
      }
    } catch (cause) {
      return finish(failure(tool.name, cause))
    }
    options = {...options, ...approvalOf(question.token)}
  }
}

async function attempt(tool: Tool, call: Call): Promise<Attempt> {
  const {options, toolbox} = call
  const known: Omit<Attempt, 'reply' | 'changeId'> = {
    id: Math.random().toString(36).slice(2, 12),
    startedAt: Date.now(),
  }
  const warnings = new Set<string>()
  const allWarnings = (): string[] => [...((!call.ancestors && toolbox?.warnings) || []), ...warnings]
  const warn = (message: string): void => void warnings.add(message)
  const hooks =
    toolbox?.middleware.length && !tool.isUtility
      ? new (await import('./middleware.ts')).Chain(toolbox.middleware, tool, options)
      : undefined
  const timeout = options.timeout ?? tool.timeout ?? DEFAULTS.timeout

  let reply: Reply
  try {
    reply = await withDeadline(timeout, call.cancel, async (deadline) => {
      known.config = await loadConfig()
      known.given = validateArguments(tool.parameters, await call.readInput(), warn)
      // `next` has the model's own arguments, as they will pass the middleware again.
      const asked = known.given
      if (hooks) known.given = validateArguments(tool.parameters, await hooks.onCall(asked), warn)
      const budget = budgetOf(tool, known.given, options)
      const basics = {...deadline, budget, config: known.config, conversation: options.conversation, warn}
      const runChild = (child: Tool, changes: Partial<Call>): Promise<Reply> =>
        runTool(child, {...call, ancestors: [...(call.ancestors ?? []), known.id], ...changes})
      const result = await execute(tool, known.given, call, basics, runChild)
      const toReply = (answer: Answer): Reply => success(tool.name, answer, asked, allWarnings())
      return 'withFirst' in result ? fitToBudget(result, budget, toReply) : toReply(result)
    })
  } catch (error) {
    const cause = options.approve === undefined ? error : (await import('../permissions/approval.ts')).asStale(error)
    reply = failure(tool.name, cause, allWarnings())
  }
  const {change_id: changeId} = (reply.envelope.data ?? {}) as {change_id?: unknown}
  return {
    ...known,
    changeId: typeof changeId === 'string' ? changeId : null,
    reply: hooks ? await hooks.onResult(reply, budgetOf(tool, known.given ?? {}, options), timeout) : reply,
  }
}

function budgetOf({budgetArgument, parameters}: Tool, given: Record<string, unknown>, {budget}: Options): number {
  if (budgetArgument === undefined) return budget ?? DEFAULTS.budget
  const own = Number(given[budgetArgument] ?? parameters[budgetArgument]?.schema.default)
  return Math.min(own, budget ?? own)
}
