import {createHash} from 'node:crypto'
import {dirname} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {escapeGlob} from '../../base/glob/glob.ts'
import {isWithin, realPath, workTreeOf} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Effect, Mode, PermissionDefaults, Rule} from '../config/permissions.ts'
import {literalPattern} from './patterns.ts'
import type {Act, Subject} from './rules.ts'

/** A call that is ready to go ahead. */
export interface PermissionRequest {
  /** What it would do, as an order: "replace 1 match in a.txt". */
  title: string
  subjects: Subject[]
  /** Why it asks even where calls of its tool usually do not. Only an allow rule and yolo mode lift that. */
  caution?: string
  /** The caution holds without a mode too, and no rule lifts it, as for a file that runs by itself. */
  isGuarded?: boolean
  /** What is wrong with the change, which does not keep it from being made. */
  warnings?: string[]
  /** All that an approval is an approval of: the arguments, and the content that they affect. */
  substance: unknown
  preview(): string
  /** For a change, whose preview the user may amend. */
  parts?(): ListedPart[]
  /** Where this call does less than its tool usually does, as when it answers from a cache. */
  effect?: Effect
  /** Where this call is not to be treated as those of its tool usually are. */
  permissionDefaults?: PermissionDefaults
}

/** One file, buffer or step of a change. The preview is the text of each, in their order. */
export interface ListedPart {
  name: string
  change: string
  /** Absolute. Null for a buffer without a file. */
  path: string | null
  /** The buffer that is changed, in place of any file. */
  buffer: string | null
  /** How many lines of the preview are its own. */
  lines: number
  added: number
  deleted: number
}

/** The details of `approval_required`. */
export type Question = {
  title: string
  reason: string
  preview: string
  token: string
  /** Allow rules under which calls like this one would not ask. */
  offer: Rule[]
  /** What the user can do instead, where they cannot be asked and no offered rule would help. */
  remedy?: string
  /** It would be asked even where calls of its tool usually go ahead. */
  caution?: true
  parts?: ListedPart[]
  warnings?: string[]
  /** Why the amendment that came with the token was not applied, and in which of its lines. */
  amendment_error?: {message: string; hint: string; line: number | null}
}

export interface Grounds {
  act: Act
  mode: Mode | undefined
  rule: Rule | undefined
  guarded: Subject[]
  /** These two are for one step of a call, for which no rule is offered. */
  stepToken?: string
  remedy?: string
}

export const tokenOf = ({substance}: PermissionRequest): string =>
  createHash('sha256').update(JSON.stringify(substance)).digest('hex').slice(0, 32)

export function checkToken(token: string, request: PermissionRequest): void {
  if (token !== tokenOf(request)) throw staleApproval('the arguments or the content have changed since')
}

export const staleApproval = (reason: string): ToolError =>
  new ToolError(
    'conflict',
    `Nothing was done, as the approval no longer fits: ${reason}`,
    'Look at the present state, then call again.',
    {approval_outdated: true},
  )

export function approvalRequired(request: PermissionRequest, grounds: Grounds): ToolError {
  const {title} = request
  const token = grounds.stepToken ?? tokenOf(request)
  const question: Question = {
    title,
    reason: reasonOf(grounds, request),
    preview: request.preview(),
    token,
    offer: grounds.rule || grounds.stepToken ? [] : offerFor(request, grounds),
    remedy: grounds.remedy,
    caution: request.caution === undefined ? undefined : true,
    parts: request.parts?.(),
    warnings: request.warnings?.length ? request.warnings : undefined,
  }
  const hint = `Nothing was done. If the user approves the preview, repeat the call with --approve ${token}`
  return new ToolError('approval_required', `Approval is needed to ${title}: ${question.reason}`, hint, question)
}

/** Nothing is done with a bad amendment, so the question is still open. */
export function amendmentRejected(request: PermissionRequest, grounds: Grounds, mistake: ToolError): ToolError {
  const {message, hint} = mistake
  const line = typeof mistake.details.line === 'number' ? mistake.details.line : null
  return new ToolError(
    'approval_required',
    `The amendment cannot be applied${line === null ? '' : `, at its line ${line}`}: ${message}`,
    `Nothing was done. ${hint} Then repeat the call.`,
    {...approvalRequired(request, grounds).details, amendment_error: {message, hint, line}},
  )
}

/** One approval covers every reason, so all are given. */
function reasonOf({act, mode, rule, guarded}: Grounds, {caution}: PermissionRequest): string {
  const [first, ...others] = new Set(guarded.map(({alias, value}) => inline(alias ?? value)))
  const verb = others.length > 0 ? `and ${others.length} more are` : 'is'
  const reasons = [
    caution,
    first && `${first} ${verb} run by other programs later`,
    rule && `the config asks first for ${JSON.stringify(rule)}`,
  ]
  return reasons.filter(Boolean).join('; ') || `${act.tool.name} asks first in ${mode ?? 'normal'} mode`
}

function offerFor({subjects, caution, isGuarded}: PermissionRequest, {act, guarded}: Grounds): Rule[] {
  const scope: Rule =
    act.effect === 'write' && !caution && subjects.every(({kind}) => kind !== 'command')
      ? {effect: 'write'}
      : {tool: act.tool.name}
  // A standing permission to plant code is for the user to write by hand.
  if (guarded.length > 0 || isGuarded) return []
  if (subjects.length === 0) return [{tool: act.tool.name}]
  const offers = new Map<string, Rule>()
  const folders: string[] = []
  for (const {kind, value} of subjects) {
    if (kind === 'path' && folders.some((folder) => isWithin(folder, value))) continue
    const folder = kind === 'path' ? folderToOffer(value, act.home) : undefined
    const exact = kind === 'host' ? escapeGlob(value) : literalPattern(value)
    const pattern = folder === undefined ? exact : `${literalPattern(folder)}/**`
    offers.set(pattern, {...scope, [kind]: pattern})
    folders.push(folder ?? value)
  }
  return [...offers.values()]
}

/** The project, else the file's own folder, but never the whole home folder. */
function folderToOffer(path: string, homeFolder: string): string | undefined {
  const home = realPath(homeFolder)
  return [workTreeOf(path), dirname(path)].find(
    (folder) => folder !== undefined && !isWithin(folder, home) && folder !== '/',
  )
}

const CHANGED_SINCE = ['no_match', 'ambiguous', 'not_found', 'already_exists', 'binary_file']

/** The call could succeed when it was approved. If it no longer can, what was approved has changed. */
export const explainIfStale = (error: unknown): unknown =>
  error instanceof ToolError && CHANGED_SINCE.includes(error.code) ? staleApproval(error.message) : error
