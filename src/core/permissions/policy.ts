import {resolvePattern} from '../confine/patterns.ts'
import {ToolError} from '../errors.ts'
import type {Config} from '../settings/config.ts'
import {type Options, stepToken} from '../settings/options.ts'
import type {Context, Tool} from '../tool.ts'
import type {Request} from './approval.ts'
import {DEFAULT_DECISIONS, type Decision, type Effect} from './modes.ts'
import {type Act, concerns, isAllowed, type Rule, ruleAgainst, type Subject} from './rules.ts'

/** Whether one call may go ahead. In order of strength: deny, ask, the guard on self-running files, allow, the mode. */
export class Policy {
  readonly #act: Act
  readonly #rules: Record<Decision, Rule[]>
  readonly #usual: Decision

  constructor(
    private readonly tool: Tool,
    effect: Effect,
    private readonly options: Options,
    config: Config,
  ) {
    const {allow = [], ask = [], deny = []} = (tool.isUtility ? undefined : config.permissions) ?? {}
    this.#act = {tool, effect}
    // A rule that asks about a tool means its effect, which a dry run or a cached answer does not have.
    const asking = ask.filter((rule) => effect === tool.effect || rule.tool === undefined)
    this.#rules = {allow: [...allow, ...options.allow], ask: asking, deny}
    const mode = options.permissionMode ?? 'normal'
    // A dry run is a read, whatever the tool's own defaults are.
    const usual = (effect === tool.effect && tool.permissionDefaults?.[mode]) || DEFAULT_DECISIONS[effect][mode]
    // Without a mode, a person or a script has already decided to make the call.
    this.#usual = usual === 'ask' && options.permissionMode === undefined ? 'allow' : usual
  }

  /** What deny rules close to this tool. A walk passes over it, as over a secret. */
  get closedPaths(): string[] {
    return this.#rules.deny.flatMap((rule) => (concerns(rule, this.#act) && rule.path) || [])
  }

  refuseIfDenied(subjects: Subject[]): void {
    const {name, modes} = this.tool
    const mode = this.options.permissionMode ?? 'normal'
    if (modes && !modes.includes(mode)) {
      throw new ToolError('denied', `${name} exists only in ${modes.join(' and ')} mode`, 'Go on without it.', {mode})
    }
    const rule = ruleAgainst(this.#rules.deny, this.#act, subjects)
    if (rule) {
      const hint = 'Do not work around it. Tell the user what you wanted to do.'
      throw new ToolError('denied', `The user's config denies this: ${JSON.stringify(rule)}`, hint, {rule})
    }
    if (this.#usual === 'deny') {
      const preview = 'dry_run' in this.tool.parameters ? ' dry_run shows what it would do.' : ''
      throw new ToolError(
        'denied',
        `${name} is not allowed in ${mode} mode`,
        `Only the user can switch the mode${mode === 'plan' ? '; call present_plan when you have a plan' : ''}.${preview}`,
        {mode},
      )
    }
  }

  /** Returns if the call may go ahead, and otherwise throws: `denied`, `approval_required` or `conflict`. */
  async permit(request: Request): Promise<void> {
    this.refuseIfDenied(request.subjects)
    const {approve, approvedSteps, yes} = this.options
    if (approve !== undefined) return (await import('./approval.ts')).checkToken(approve, request)
    if (yes) return

    const rule = ruleAgainst(this.#rules.ask, this.#act, request.subjects)
    const guarded = await this.#guardedAmong(request.subjects)
    const isWary = request.caution !== undefined && (this.options.permissionMode ?? 'yolo') !== 'yolo'
    const isOpen = (this.#usual === 'allow' && !isWary) || isAllowed(this.#rules.allow, this.#act, request.subjects)
    if (!rule && guarded.length === 0 && isOpen) return
    const {approvalRequired, tokenOf} = await import('./approval.ts')
    if (approvedSteps.includes(tokenOf(request))) return
    throw approvalRequired(request, {act: this.#act, rule, guarded, mode: this.options.permissionMode})
  }

  /** For one step of a call. Its token is told apart, as the call itself may need another. */
  async confirm({title, caution, preview}: Parameters<Context['confirm']>[0]): Promise<boolean> {
    const {approvedSteps, yes, permissionMode: mode} = this.options
    const {approvalRequired, tokenOf} = await import('./approval.ts')
    const request = {title, caution, subjects: [], substance: title, preview: () => preview}
    if (yes || approvedSteps.includes(tokenOf(request))) return true
    if (mode === undefined || mode === 'yolo') return false
    throw approvalRequired(request, {
      act: this.#act,
      rule: undefined,
      guarded: [],
      mode,
      stepToken: stepToken(this.options, tokenOf(request)),
    })
  }

  /** Only an allow rule that names the very file lifts the guard. */
  async #guardedAmong(subjects: Subject[]): Promise<Subject[]> {
    if (this.#act.effect !== 'write' || this.options.permissionMode === 'yolo') return []
    const isSelfRunning = (await import('./self-running.ts')).selfRunningTest()
    const named = this.#rules.allow.flatMap((rule) =>
      concerns(rule, this.#act) && rule.path && !rule.path.endsWith('*') ? resolvePattern(rule.path) : [],
    )
    return subjects.filter(
      ({kind, value, alias}) =>
        kind === 'path' && (isSelfRunning(value) || isSelfRunning(alias ?? value)) && !named.includes(value),
    )
  }
}
