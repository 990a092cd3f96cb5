// Whether one call may go ahead. In order of strength: a deny rule, an ask rule, the guard on self-running files, an
// allow rule, the mode.

import {ToolError} from '../../base/errors.ts'
import {literalOf} from '../../base/glob/glob.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import type {Config} from '../config/config.ts'
import {type Options, stepToken} from '../config/options.ts'
import type {Decision, Effect, Mode, PermissionDefaults, Rule} from '../config/permissions.ts'
import type {Grounds, PermissionRequest} from './approval.ts'
import {pathGlobs} from './patterns.ts'
import {type Act, concerns, deniedBy, isAllowed, ruleAgainst, type Subject} from './rules.ts'

const DEFAULT_DECISIONS: Record<Effect, Record<Mode, Decision>> = {
  read: {normal: 'allow', plan: 'allow', apply: 'allow', yolo: 'allow'},
  write: {normal: 'ask', plan: 'deny', apply: 'allow', yolo: 'allow'},
  network: {normal: 'ask', plan: 'ask', apply: 'ask', yolo: 'allow'},
  execute: {normal: 'ask', plan: 'deny', apply: 'ask', yolo: 'allow'},
}

/** The part of a tool's definition that decides how its calls are treated. */
export interface PermissionProfile {
  name: string
  aliases?: string[]
  effect: Effect
  /** Where the tool is not to be treated as its effect usually is. */
  permissionDefaults?: PermissionDefaults
  /** The permission modes in which it exists. By default, all. */
  modes?: Mode[]
  /** It is about gtools itself, and for the user: no model is offered it, and no permission rule applies. */
  isUtility?: true
  /** Its `path` may be a file outside the roots that a language server has named, once the user has said yes. */
  readsNamedSources?: true
}

/** One step of a call that needs the user's word, apart from the call itself. */
export interface StepToConfirm {
  title: string
  caution: string
  preview: string
  /** What the user can do instead, where they cannot be asked. */
  remedy: string
  /** The folder whose code it runs. Rules and yolo mode can allow that, whereas any other step always asks. */
  runsCodeIn?: string
}

/** How a call differs from the usual ones of its tool. */
type Deviation = Pick<PermissionRequest, 'effect' | 'permissionDefaults'>

interface PolicySources {
  options: Options
  config: Config
  surroundings: Pick<Surroundings, 'env' | 'folders'>
  /** A dry run or a listing is a read, whatever its tool does otherwise. */
  isRead: boolean
}

/** Each call has one. `refuseIfDenied` may be consulted as the call finds out more, and `permit` is its one decision. */
export class Policy {
  readonly #rules: Record<Decision, Rule[]>
  readonly #mode: Mode

  constructor(
    private readonly tool: PermissionProfile & {parameters: object},
    private readonly sources: PolicySources,
  ) {
    const {options, config} = sources
    const {allow = [], ask = [], deny = []} = (tool.isUtility ? undefined : config.permissions) ?? {}
    this.#rules = {allow: [...allow, ...options.allow], ask, deny}
    this.#mode = options.permissionMode ?? 'normal'
  }

  /** What deny rules close to this tool. A walk passes over it, as over a secret. */
  get closedPaths(): string[] {
    return this.#rules.deny.flatMap((rule) => (rule.path && concerns(rule, this.#actOf()) ? rule.path : []))
  }

  refuseIfDenied(subjects: Subject[], deviation: Deviation = {}): void {
    const {name, modes, parameters} = this.tool
    const mode = this.#mode
    if (modes && !modes.includes(mode)) {
      throw new ToolError('denied', `${name} exists only in ${modes.join(' and ')} mode`, 'Go on without it.', {mode})
    }
    const rule = ruleAgainst(this.#rules.deny, this.#actOf(deviation), subjects)
    if (rule) throw deniedBy(rule)
    if (this.#defaultDecision(deviation) === 'deny') {
      const wayOut = mode === 'plan' ? '; call present_plan when you have a plan' : ''
      const preview = 'dry_run' in parameters ? ' dry_run shows what it would do.' : ''
      const hint = `Only the user can switch the mode${wayOut}.${preview}`
      throw new ToolError('denied', `${name} is not allowed in ${mode} mode`, hint, {mode})
    }
  }

  /**
   * Returns if the call may go ahead, and otherwise throws: `denied`, `approval_required` or `conflict`. For a change that
   * an action has led to, a rule that allows the action's own subjects allows the change too.
   */
  async permit(request: PermissionRequest, subjectsOfAction?: Subject[]): Promise<void> {
    this.refuseIfDenied(request.subjects, request)
    const {approve} = this.sources.options
    if (approve !== undefined) return (await import('./approval.ts')).checkToken(approve, request)
    const isVouchedFor = subjectsOfAction !== undefined && isAllowed(this.#rules.allow, this.#actOf(), subjectsOfAction)
    const grounds = await this.#findGroundsToAsk(request, isVouchedFor)
    if (grounds) throw (await import('./approval.ts')).approvalRequired(request, grounds)
  }

  /** For an action that leads to a change. That has the call's own question, so one about the action is a step. */
  async permitFirstStep(request: PermissionRequest): Promise<void> {
    const {options} = this.sources
    this.refuseIfDenied(request.subjects, {effect: 'write'})
    const grounds = options.approve === undefined ? await this.#findGroundsToAsk(request, false) : undefined
    if (!grounds) return
    const {approvalRequired, tokenOf} = await import('./approval.ts')
    throw approvalRequired(request, {...grounds, stepToken: stepToken(options, tokenOf(request))})
  }

  /** Undefined if nobody need be asked. */
  async #findGroundsToAsk(request: PermissionRequest, isVouchedFor: boolean): Promise<Grounds | undefined> {
    const {approvedSteps, yes, permissionMode: mode} = this.sources.options
    if (yes) return undefined
    const grounds = await this.#groundsFor(request)
    const {act, rule, guarded} = grounds
    const isWary = request.caution !== undefined && (mode ?? 'yolo') !== 'yolo'
    const isOpen =
      (this.#defaultDecision(request) === 'allow' && !isWary) ||
      isVouchedFor ||
      isAllowed(this.#rules.allow, act, request.subjects)
    const isGuarded = guarded.length > 0 || (request.isGuarded && mode !== 'yolo')
    if (!rule && !isGuarded && isOpen) return undefined
    return approvedSteps.includes((await import('./approval.ts')).tokenOf(request)) ? undefined : grounds
  }

  /** The error that puts the question again, after an amendment that cannot be applied. */
  async askAgain(request: PermissionRequest, mistake: ToolError): Promise<ToolError> {
    return (await import('./approval.ts')).amendmentRejected(request, await this.#groundsFor(request), mistake)
  }

  /** True if the user said yes, and false if nobody need be asked. The call itself may still need an approval. */
  async confirmStep({title, caution, preview, remedy, runsCodeIn}: StepToConfirm): Promise<boolean> {
    const {options} = this.sources
    const {approvedSteps, yes, permissionMode: mode} = options
    const {approvalRequired, tokenOf} = await import('./approval.ts')
    const request = {title, caution, subjects: [], substance: title, preview: () => preview}
    if (yes || approvedSteps.includes(tokenOf(request))) return true
    if (runsCodeIn !== undefined && this.#mayRunCodeIn(runsCodeIn)) return false
    throw approvalRequired(request, {
      act: this.#actOf(),
      rule: undefined,
      guarded: [],
      mode,
      stepToken: stepToken(options, tokenOf(request)),
      remedy,
    })
  }

  #mayRunCodeIn(folder: string): boolean {
    const {permissionMode: mode, runsReadsUnasked} = this.sources.options
    if (mode === 'yolo' || (mode === undefined && !runsReadsUnasked)) return true
    // In plan mode, no rule lets code run.
    const act: Act = {...this.#actOf(), effect: 'execute'}
    return mode !== 'plan' && isAllowed(this.#rules.allow, act, [{kind: 'path', value: folder}])
  }

  async #groundsFor(request: PermissionRequest): Promise<Grounds> {
    const {subjects} = request
    const act = this.#actOf(request)
    // A rule that asks about a tool means its effect, which a dry run or a cached answer does not have.
    const asking = this.#rules.ask.filter((rule) => act.effect === this.tool.effect || rule.tool === undefined)
    const rule = ruleAgainst(asking, act, subjects)
    const guarded = await this.#findSelfRunning(subjects, act)
    return {act, rule, guarded, mode: this.sources.options.permissionMode}
  }

  #actOf({effect = this.tool.effect}: Deviation = {}): Act {
    const {isRead, surroundings} = this.sources
    return {tool: this.tool, effect: isRead ? 'read' : effect, home: surroundings.folders.home}
  }

  /** What the mode says, where no rule does. */
  #defaultDecision(deviation: Deviation): Decision {
    const {effect} = this.#actOf(deviation)
    const {permissionDefaults = this.tool.permissionDefaults} = deviation
    const own = effect === this.tool.effect ? permissionDefaults?.[this.#mode] : undefined
    const decision = own ?? DEFAULT_DECISIONS[effect][this.#mode]
    // Without a mode, a person or a script has already decided to make the call.
    return decision === 'ask' && this.sources.options.permissionMode === undefined ? 'allow' : decision
  }

  /** Only an allow rule that names the very file lifts the guard. */
  async #findSelfRunning(subjects: Subject[], act: Act): Promise<Subject[]> {
    if (act.effect !== 'write' || this.#mode === 'yolo') return []
    const {leavesWithPackages, selfRunningTest} = await import('./self-running.ts')
    const isSelfRunning = selfRunningTest(this.sources.surroundings)
    const named = this.#rules.allow.flatMap((rule) =>
      concerns(rule, act) && rule.path && !rule.path.endsWith('*')
        ? pathGlobs(rule.path, 'open', act.home).map(literalOf)
        : [],
    )
    return subjects
      .filter(({kind, value}) => kind === 'path' && !named.includes(value))
      .filter((subject) => !leavesWithPackages(subject))
      .filter(({value, alias}) => isSelfRunning(value) || isSelfRunning(alias ?? value))
  }
}
