// Options belong to the caller, never to the model: they come from flags and the environment, not from `--input`.
import {readFileSync} from 'node:fs'
import {delimiter} from 'node:path'
import {messageOf, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {quoteClipped} from '../../base/wording.ts'
import {MODES, type Mode, type Rule} from './permissions.ts'

export interface Options {
  format: 'json' | 'text'
  /** Empty when the config or the default decides. */
  roots: string[]
  /** Narrows the roots to what also lies in one of these, as an MCP client may. */
  within?: string[]
  /** The roots are found from here, where that is not the working directory of the call. */
  startedIn?: string
  /** The caller runs tools that read without asking its user, as MCP clients do, so such a call vouches for nothing. */
  runsReadsUnasked?: boolean
  /** These two are undefined when the tool's own or the default holds. */
  budget: number | undefined
  timeout: number | undefined
  /** The budget is only what the client can take, so an answer that is shorter by default stays so. */
  isBudgetCeiling?: boolean
  permissionMode: Mode | undefined
  /** Rules that the caller adds to those of the config. */
  allow: Rule[]
  approve: string | undefined
  /** The tokens of steps within the call, which follow its own after dots. */
  approvedSteps: string[]
  /** The preview as the user has edited it. It goes with `approve`. */
  amendment?: string
  yes: boolean
}

interface OptionDefinition {
  description: string
  variable?: string
  /** Stands for the value in help. An option without one is a switch. */
  placeholder?: string
  repeatable?: boolean
}

export const DEFAULTS = {budget: 50_000, timeout: 30}
/** The deadline of tools that run code or a language server. */
export const LONG_TIMEOUT = 120
const MAXIMA = {budget: 100_000_000, timeout: 86_400}

export const OPTIONS = {
  format: {
    description: 'The envelope (json, the default), or the compact view that a model or a person reads (text)',
    variable: 'GTOOLS_FORMAT',
    placeholder: 'json|text',
  },
  root: {
    description: 'A folder that tools may reach; repeat it for several',
    variable: 'GTOOLS_ROOT',
    placeholder: 'DIR',
    repeatable: true,
  },
  budget: {
    description: `The most bytes of text view in one answer (default ${DEFAULTS.budget})`,
    variable: 'GTOOLS_BUDGET',
    placeholder: 'BYTES',
  },
  timeout: {
    description: `The deadline of the whole call (default ${DEFAULTS.timeout}; ${LONG_TIMEOUT} for tools that run code or a language server)`,
    variable: 'GTOOLS_TIMEOUT',
    placeholder: 'SECONDS',
  },
  'permission-mode': {
    description: 'Which calls ask first. Without it, only the config and the guard on self-running files do',
    variable: 'GTOOLS_PERMISSION_MODE',
    placeholder: MODES.join('|'),
  },
  allow: {
    description: 'More allow rules, as a JSON list',
    variable: 'GTOOLS_ALLOW',
    placeholder: 'RULES',
  },
  config: {description: 'The config file, in place of the usual one', placeholder: 'FILE'},
  approve: {description: 'The user approved the preview that came with this token', placeholder: 'TOKEN'},
  amendment: {
    description: 'With --approve: the user approved this edited copy of the preview, in its place',
    placeholder: 'FILE',
  },
  yes: {description: 'The user approves this call unseen'},
} as const satisfies Record<string, OptionDefinition>

export const optionDefinitions: [string, OptionDefinition][] = Object.entries(OPTIONS)

/** The parsed flags of a command line, and the variables that stand in for those which were not given. */
interface OptionSources {
  flags: Record<string, unknown>
  env: Environment
}

type SetByVariable = Exclude<keyof typeof OPTIONS, 'config' | 'approve' | 'amendment' | 'yes'>

export async function resolveOptions(sources: OptionSources): Promise<Options> {
  const {flags, env} = sources
  const allow = readOption('allow', sources)
  const approval = approvalOf(flags.approve as string | undefined)
  return {
    format: readChoice('format', ['json', 'text'], sources) ?? 'json',
    roots:
      (flags.root as string[] | undefined) ??
      readOption('root', {flags: {}, env})?.split(delimiter).filter(Boolean) ??
      [],
    budget: readAmount('budget', sources),
    timeout: readAmount('timeout', sources),
    permissionMode: readChoice('permission-mode', MODES, sources),
    allow: allow === undefined ? [] : (await import('./config-schema.ts')).parseRules(allow, '--allow'),
    ...approval,
    amendment: readAmendment(flags.amendment as string | undefined, approval.approve),
    yes: flags.yes === true,
  }
}

function readAmendment(file: string | undefined, token: string | undefined): string | undefined {
  if (file === undefined) return undefined
  const hint =
    'Pass --approve with the token of the question, and --amendment with an edited copy of its preview, in UTF-8.'
  if (token === undefined) throw new ToolError('invalid_input', '--amendment needs the token of a change', hint)
  try {
    return new TextDecoder('utf-8', {fatal: true}).decode(readFileSync(file))
  } catch (error) {
    throw new ToolError('invalid_input', `The amendment cannot be read: ${messageOf(error)}`, hint)
  }
}

/** A token by itself approves the preview as it was shown, so no earlier amendment goes with it. */
export function approvalOf(token: string | undefined): Pick<Options, 'approve' | 'approvedSteps' | 'amendment'> {
  const [own, ...approvedSteps] = token?.split('.') ?? []
  return {approve: own === '' && approvedSteps.length > 0 ? undefined : own, approvedSteps, amendment: undefined}
}

/** The token that approves a step, along with all that is approved already. */
export const stepToken = ({approve = '', approvedSteps}: Options, token: string): string =>
  [approve, ...approvedSteps, token].join('.')

/** An option's text: from its flag, else from its variable. */
export const readOption = (name: SetByVariable, {flags, env}: OptionSources): string | undefined =>
  (flags[name] as string | undefined) ?? (env[OPTIONS[name].variable] || undefined)

function readChoice<const Choice extends string>(
  name: SetByVariable,
  choices: readonly Choice[],
  sources: OptionSources,
): Choice | undefined {
  const text = readOption(name, sources)
  const choice = choices.find((each) => each === text)
  if (text !== choice) throw invalidOption(name, text ?? '', choices.join(' or '))
  return choice
}

function readAmount(name: keyof typeof DEFAULTS, sources: OptionSources): number | undefined {
  const text = readOption(name, sources)
  if (text === undefined) return undefined
  const value = Number(text)
  if (value > 0 && value <= MAXIMA[name]) return name === 'budget' ? Math.ceil(value) : value
  throw invalidOption(
    name,
    text,
    `a number of ${OPTIONS[name].placeholder.toLowerCase()} above 0, up to ${MAXIMA[name]}`,
  )
}

const invalidOption = (name: SetByVariable, text: string, expected: string): ToolError =>
  new ToolError(
    'invalid_input',
    `Invalid ${name}: ${quoteClipped(text)}`,
    `Set --${name} or ${OPTIONS[name].variable} to ${expected}.`,
  )
