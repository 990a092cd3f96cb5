// Options belong to the caller, never to the model: they come from flags and the environment, not from `--input`.
import {delimiter} from 'node:path'
import {ToolError} from '../errors.ts'
import {echo} from '../wording.ts'

export interface Options {
  format: 'json' | 'text'
  /** Empty when the config or the default decides. */
  roots: string[]
  budget: number
  timeout: number
}

interface OptionDefinition {
  description: string
  variable?: string
  /** Stands for the value in help. An option without one is a switch. */
  placeholder?: string
  repeatable?: boolean
}

const DEFAULTS = {budget: 50_000, timeout: 30}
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
    description: `The deadline of the whole call (default ${DEFAULTS.timeout})`,
    variable: 'GTOOLS_TIMEOUT',
    placeholder: 'SECONDS',
  },
} as const satisfies Record<string, OptionDefinition>

export const optionDefinitions: [string, OptionDefinition][] = Object.entries(OPTIONS)

type Flags = Record<string, unknown>

export function resolveOptions(flags: Flags): Options {
  const format = setting('format', flags) ?? 'json'
  if (format !== 'json' && format !== 'text') throw invalid('format', format, 'json or text')
  const roots = (flags.root as string[] | undefined) ?? setting('root', {})?.split(delimiter).filter(Boolean) ?? []
  return {format, roots, budget: Math.ceil(amount('budget', flags)), timeout: amount('timeout', flags)}
}

/** An option's text: from its flag, else from its variable. */
export const setting = (name: keyof typeof OPTIONS, flags: Flags): string | undefined =>
  (flags[name] as string | undefined) ?? (process.env[OPTIONS[name].variable] || undefined)

function amount(name: keyof typeof DEFAULTS, flags: Flags): number {
  const text = setting(name, flags)
  if (text === undefined) return DEFAULTS[name]
  const value = Number(text)
  if (value > 0 && value <= MAXIMA[name]) return value
  throw invalid(name, text, `a number of ${OPTIONS[name].placeholder.toLowerCase()} above 0, up to ${MAXIMA[name]}`)
}

const invalid = (name: keyof typeof OPTIONS, text: string, expected: string): ToolError =>
  new ToolError(
    'invalid_input',
    `Invalid ${name}: ${echo(text)}`,
    `Set --${name} or ${OPTIONS[name].variable} to ${expected}.`,
  )
