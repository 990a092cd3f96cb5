// The middle of the pipeline: confine, preflight, permit, execute.
import {existsSync} from 'node:fs'
import type {Answer, Pageable} from '../base/answer.ts'
import type {Deadline} from '../base/deadline.ts'
import {isToolError, ToolError} from '../base/errors.ts'
import type {Surroundings} from '../base/surroundings.ts'
import {type Admitted, admitArguments} from '../services/access/admit-arguments.ts'
import {Boundary} from '../services/access/boundary.ts'
import {Policy} from '../services/access/policy.ts'
import {pathSubject, type Subject} from '../services/access/rules.ts'
import type {ChangeAnswer} from '../services/changes/answer.ts'
import type {ChangingCall} from '../services/changes/carry-out.ts'
import {askInEmacs} from '../services/emacs/ask-in-emacs.ts'
import {Bridge} from '../services/emacs/bridge.ts'
import {UnsavedFiles} from '../services/emacs/unsaved.ts'
import type {ToolCall} from './call.ts'
import type {RunChild} from './child.ts'
import type {Action, Context, Tool} from './tool.ts'

/** The part of a `Context` that is known before any path has been looked at. */
export type Basics = Deadline & Surroundings & Pick<Context, 'budget' | 'config' | 'warn'>

export async function execute(
  tool: Tool,
  given: Record<string, unknown>,
  call: ToolCall,
  basics: Basics,
  runChild: RunChild,
): Promise<Answer | Pageable> {
  const {options, surroundings} = call
  const {config, env, folders, signal, warn} = basics
  if (existsSync(folders.pendingChange)) (await import('../services/changes/transaction.ts')).recoverIfIdle(basics)
  const isDryRun = given.dry_run === true && tool.parameters.dry_run?.isDryRun === true
  const isRead = isDryRun || tool.isRead?.(given) === true
  const policy = new Policy(tool, {options, config, surroundings, isRead})
  const argumentBoundary = new Boundary(surroundings, options, config)
  const bridge = new Bridge(env, signal, warn)
  const unsaved = new UnsavedFiles(bridge, argumentBoundary, env, warn)
  const {args, paths} = await admitWithUnsaved(tool, given, argumentBoundary, unsaved).catch((error: unknown) => {
    if (!tool.readsNamedSources || !isToolError(error, 'outside_roots')) throw error
    return admitNamedSource(tool, given, error, {surroundings, boundary: argumentBoundary, config, policy})
  })
  const subjects: Subject[] = tool.subjects?.(args, config) ?? paths.map(pathSubject)
  // This comes before the preflight, whose errors may quote a file.
  policy.refuseIfDenied(subjects)

  // A change names all that it touches, and is refused as a whole. Any other tool passes over what is closed to it.
  const closedPaths = 'plan' in tool ? [] : policy.closedPaths
  const askUser = call.askUser ?? askInEmacs(bridge, surroundings.conversation)
  const takeWritePath = async (change: Omit<ChangingCall, 'tool' | 'given' | 'isDryRun'>): Promise<ChangeAnswer> =>
    (await import('../services/changes/carry-out.ts')).carryOut({tool: tool.name, given, isDryRun, ...change}, context)
  const amend = (deviation: {effect?: 'write'}): ChangingCall['amendment'] =>
    options.amendment === undefined
      ? undefined
      : {diff: options.amendment, askAgain: (request, mistake) => policy.askAgain({...request, ...deviation}, mistake)}
  const context: Context = {
    ...basics,
    boundary: closedPaths.length > 0 ? new Boundary(surroundings, options, config, closedPaths) : argumentBoundary,
    bridge,
    unsaved,
    toolbox: call.toolbox,
    refuseIfDenied: (subject) => policy.refuseIfDenied([subject]),
    confirmStep: (step) => policy.confirmStep(step),
    // A script must not wait on an Emacs that merely happens to run.
    canAskUser: () => call.askUser !== undefined || (Boolean(env.GTOOLS_EMACS) && bridge.exists),
    askUser: async (prompt) => basics.waitForUser(askUser(prompt, signal)),
    callTool: async (name, input) =>
      (await import('./child.ts')).callChild({name, caller: tool}, input, call, context, runChild),
    approval: {token: options.approve, stepTokens: options.approvedSteps},
    propose: (plan) =>
      takeWritePath({
        subjects: [],
        plan,
        permit: (request) => policy.permit({...request, effect: 'write'}, subjects),
        amendment: amend({effect: 'write'}),
      }),
    // The call has had its decision, so nobody is asked again. What the user denies to any write still holds.
    change: (plan) =>
      takeWritePath({
        subjects: [],
        plan,
        permit: async (request) => policy.refuseIfDenied(request.subjects, {effect: 'write'}),
      }),
  }

  if ('plan' in tool) {
    return takeWritePath({
      subjects,
      beforeLock: () => tool.beforeLock?.(args, context),
      plan: () => tool.plan(args, context),
      permit: (request) => policy.permit(request),
      amendment: amend({}),
    })
  }
  const action: Action =
    'prepare' in tool
      ? await tool.prepare(args, context)
      : {
          title: `call ${tool.name}`,
          preview: `${JSON.stringify(given, null, 2)}\n`,
          run: () => tool.run(args, context),
        }
  const allSubjects = [...subjects, ...(action.subjects ?? [])]
  const request = {
    ...action,
    subjects: allSubjects,
    substance: [tool.name, given, allSubjects, action.preview, ...(action.substance ? [action.substance] : [])],
    preview: () => action.preview,
  }
  if (action.leadsToChange) await policy.permitFirstStep(request)
  else if (options.amendment === undefined) await policy.permit(request)
  else
    throw new ToolError('invalid_input', `A call of ${tool.name} cannot be amended`, 'Approve it without --amendment.')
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

/** A path that no server has named gets the same `refusal` as ever, whether or not it exists. */
async function admitNamedSource(
  {parameters}: Tool,
  given: Record<string, unknown>,
  refusal: ToolError,
  {
    surroundings,
    boundary,
    config,
    policy,
  }: Pick<Context, 'boundary' | 'config'> & {surroundings: Surroundings; policy: Policy},
): Promise<Admitted> {
  const sources = new (await import('../services/access/named-sources.ts')).NamedSources(surroundings)
  const path = boundary.absolute(String(given.path))
  if (!sources.isNamed(path, boundary)) throw refusal
  const admitted = admitArguments(
    parameters,
    given,
    new Boundary(surroundings, {roots: []}, {...config, roots: [path]}),
  )
  policy.refuseIfDenied(admitted.paths.map(pathSubject))
  await sources.confirmReading(path, policy)
  return admitted
}
