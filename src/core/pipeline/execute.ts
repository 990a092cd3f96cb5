// The middle of the pipeline: confine, preflight, permit, execute.
import {existsSync} from 'node:fs'
import {type Admitted, admitArguments} from '../confine/admit-arguments.ts'
import {Boundary} from '../confine/boundary.ts'
import {WITHHELD_WARNING} from '../confine/secrets.ts'
import type {Deadline} from '../deadline.ts'
import {Bridge} from '../emacs/bridge.ts'
import {UnsavedFiles} from '../emacs/unsaved.ts'
import {isToolError} from '../errors.ts'
import {Policy} from '../permissions/policy.ts'
import {pathSubject, type Subject} from '../permissions/rules.ts'
import {inEmacs} from '../prompt.ts'
import {pendingFolder} from '../settings/folders.ts'
import type {Action, Answer, Context, Pageable, Tool} from '../tool.ts'
import type {Call} from './call.ts'
import type {RunChild} from './child.ts'

type Basics = Deadline & Pick<Context, 'budget' | 'config' | 'conversation' | 'warn'>

export async function execute(
  tool: Tool,
  given: Record<string, unknown>,
  call: Call,
  basics: Basics,
  runChild: RunChild,
): Promise<Answer | Pageable> {
  const {options} = call
  const {warn, config, signal} = basics
  if (existsSync(pendingFolder())) (await import('../changes/transaction.ts')).recoverIfIdle(warn)
  const isDryRun = given.dry_run === true && tool.parameters.dry_run?.isDryRun === true
  const policy = new Policy(tool, isDryRun ? 'read' : tool.effect, options, config)
  const admitting = new Boundary(options, config)
  const emacs = new Bridge(signal, warn)
  const unsaved = new UnsavedFiles(emacs, admitting, warn)
  const {args, paths} = await admitWithUnsaved(tool, given, admitting, unsaved)
  const subjects: Subject[] = tool.subjects?.(args, config) ?? paths.map(pathSubject)
  // Before the preflight, whose errors may quote a file.
  policy.refuseIfDenied(subjects)

  const closedPaths = 'plan' in tool ? [] : policy.closedPaths
  const boundary = closedPaths.length > 0 ? new Boundary(options, config, closedPaths) : admitting
  const context: Context = {
    ...basics,
    boundary,
    emacs,
    unsaved,
    ask: async (prompt) => basics.waitForUser((call.ask ?? inEmacs(emacs, options.conversation))(prompt, signal)),
    call: async (name, input) =>
      (await import('./child.ts')).callChild({name, caller: tool}, input, call, context, runChild),
    confirm: (step) => new Policy(tool, 'read', options, config).confirm(step),
    async change(plan) {
      const {carryOut} = await import('../changes/carry-out.ts')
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
    const {carryOut} = await import('../changes/carry-out.ts')
    const steps = {beforeLock: () => tool.beforeLock?.(args, context), plan: () => tool.plan(args, context)}
    return carryOut({tool: tool.name, given, subjects, isDryRun, ...steps}, policy, context)
  }
  const action: Action =
    'prepare' in tool
      ? await tool.prepare(args, context)
      : {title: `call ${tool.name}`, preview: `${JSON.stringify(given, null, 2)}\n`, run: () => tool.run(args, context)}
  const {title, preview, caution, effect = tool.effect, permissionDefaults = tool.permissionDefaults} = action
  const all = [...subjects, ...(action.subjects ?? [])]
  const request = {title, subjects: all, caution, substance: [tool.name, given, all, preview], preview: () => preview}
  await new Policy({...tool, permissionDefaults}, isDryRun ? 'read' : effect, options, config).permit(request)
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
