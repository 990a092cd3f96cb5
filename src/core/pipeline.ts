import {existsSync} from 'node:fs'
import {validateArguments} from './arguments/validate.ts'
import {type Admitted, admitArguments} from './confine/admit-arguments.ts'
import {Boundary} from './confine/boundary.ts'
import {WITHHELD_WARNING} from './confine/secrets.ts'
import {type Deadline, withDeadline} from './deadline.ts'
import {Bridge} from './emacs/bridge.ts'
import {UnsavedFiles} from './emacs/unsaved.ts'
import {failure, type Reply, success} from './envelope.ts'
import {isToolError, ToolError} from './errors.ts'
import {fitToBudget} from './paging/fit.ts'
import type {Question} from './permissions/approval.ts'
import {Policy} from './permissions/policy.ts'
import type {Subject} from './permissions/rules.ts'
import {loadConfig} from './settings/config.ts'
import {pendingFolder} from './settings/folders.ts'
import {DEFAULTS, type Options} from './settings/options.ts'
import type {Action, Answer, Context, Pageable, Tool} from './tool.ts'

/** What a front end lends to a call. */
export interface Caller {
  cancel: AbortSignal
  /** Where somebody can be asked. Otherwise a call that needs approval ends as `approval_required`. */
  askUser?(question: Question): Promise<boolean>
}

export interface Call extends Caller {
  /** The model's arguments, unchecked. Waiting for them counts against the deadline. */
  readInput(): Promise<Record<string, unknown>>
  options: Options
}

type Warn = Context['warn']

/** The one way in which a tool runs: validate, confine, preflight, permit, execute, fit to the budget. It never throws. */
export async function runTool(tool: Tool, call: Call): Promise<Reply> {
  let input: ReturnType<Call['readInput']> | undefined
  const readInput: Call['readInput'] = () => {
    input ??= call.readInput()
    return input
  }
  for (let {options} = call; ; ) {
    const reply = await attempt(tool, {...call, readInput, options})
    const {error} = reply.envelope
    if (error?.code !== 'approval_required' || !call.askUser) return reply

    // The user takes their time with no lock held and no deadline running. The token notices what changes meanwhile.
    const question = error.details as Question
    if (!(await call.askUser(question)) && !call.cancel.aborted)
      return failure(
        tool.name,
        new ToolError('denied', `The user refused to ${question.title}`, 'Do not repeat it unasked.'),
      )
    options = {...options, approve: question.token}
  }
}

async function attempt(tool: Tool, {readInput, options, cancel}: Call): Promise<Reply> {
  const warnings = new Set<string>()
  const warn: Warn = (message) => void warnings.add(message)
  try {
    return await withDeadline(options.timeout ?? tool.timeout ?? DEFAULTS.timeout, cancel, async (deadline) => {
      const given = validateArguments(tool.parameters, await readInput(), warn)
      const budget = budgetOf(tool, given, options)
      const result = await execute(tool, given, options, {
        ...deadline,
        budget,
        conversation: options.conversation,
        warn,
      })
      const reply = (answer: Answer): Reply => success(tool.name, answer, given, [...warnings])
      return 'withFirst' in result ? fitToBudget(result, budget, reply) : reply(result)
    })
  } catch (error) {
    const cause = options.approve === undefined ? error : (await import('./permissions/approval.ts')).asStale(error)
    return failure(tool.name, cause, [...warnings])
  }
}

function budgetOf({budgetArgument, parameters}: Tool, given: Record<string, unknown>, {budget}: Options): number {
  if (budgetArgument === undefined) return budget ?? DEFAULTS.budget
  const own = Number(given[budgetArgument] ?? parameters[budgetArgument]?.schema.default)
  return Math.min(own, budget ?? own)
}

async function execute(
  tool: Tool,
  given: Record<string, unknown>,
  options: Options,
  basics: Deadline & Pick<Context, 'budget' | 'conversation' | 'warn'>,
): Promise<Answer | Pageable> {
  const {warn} = basics
  if (existsSync(pendingFolder())) (await import('./changes/transaction.ts')).recoverIfIdle(warn)
  const config = await loadConfig()
  const isDryRun = given.dry_run === true
  const policy = new Policy(tool, isDryRun ? 'read' : tool.effect, options, config)
  const admitting = new Boundary(options.roots, config)
  const emacs = new Bridge(basics.signal, warn)
  const unsaved = new UnsavedFiles(emacs, admitting, warn)
  const {args, paths} = await admitWithUnsaved(tool, given, admitting, unsaved)
  const subjects: Subject[] =
    tool.subjects?.(args, config) ?? paths.map(({real, spelt}) => ({kind: 'path', value: real, alias: spelt}))
  // Before the preflight, whose errors may quote a file.
  policy.refuseIfDenied(subjects)

  const closedPaths = 'plan' in tool ? [] : policy.closedPaths
  const boundary = closedPaths.length > 0 ? new Boundary(options.roots, config, closedPaths) : admitting
  const context: Context = {
    ...basics,
    boundary,
    config,
    emacs,
    unsaved,
    confirm: (step) => new Policy(tool, 'read', options, config).confirm(step),
    async change(plan) {
      const {carryOut} = await import('./changes/carry-out.ts')
      const approved = new Policy(tool, 'write', {...options, approve: undefined, yes: true}, config)
      return carryOut({tool: tool.name, given, subjects: [], isDryRun, plan}, approved, context)
    },
    refuseIfDenied: (subject) => policy.refuseIfDenied([subject]),
    withholds(path) {
      const isSecret = boundary.secrets.has(path)
      if (isSecret) warn(WITHHELD_WARNING)
      return isSecret
    },
  }

  if ('plan' in tool) {
    const {carryOut} = await import('./changes/carry-out.ts')
    return carryOut(
      {
        tool: tool.name,
        given,
        subjects,
        isDryRun,
        beforeLock: () => tool.beforeLock?.(args, context),
        plan: () => tool.plan(args, context),
      },
      policy,
      context,
    )
  }
  const action: Action =
    'prepare' in tool
      ? await tool.prepare(args, context)
      : {title: `call ${tool.name}`, preview: `${JSON.stringify(given, null, 2)}\n`, run: () => tool.run(args, context)}
  const {title, preview, effect = tool.effect, permissionDefaults = tool.permissionDefaults} = action
  const all = [...subjects, ...(action.subjects ?? [])]
  await new Policy({...tool, permissionDefaults}, isDryRun ? 'read' : effect, options, config).permit({
    title,
    subjects: all,
    caution: action.caution,
    substance: [tool.name, given, all, preview],
    preview: () => preview,
  })
  return action.run()
}

/** A file that has never been saved exists in its buffer. Emacs is asked only when that would make a difference. */
async function admitWithUnsaved(
  {parameters}: Tool,
  given: Record<string, unknown>,
  boundary: Boundary,
  unsaved: UnsavedFiles,
): Promise<Admitted> {
  try {
    return admitArguments(parameters, given, boundary)
  } catch (error) {
    if (!isToolError(error, 'not_found')) throw error
    return admitArguments(parameters, given, boundary, [...(await unsaved.buffers()).keys()])
  }
}
