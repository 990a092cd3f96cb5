import * as z from 'zod/mini'
import {ToolError} from '../errors.ts'
import {suggest} from '../nearest.ts'
import {clip, echo, snakeCase} from '../wording.ts'
import type {Parameter, Parameters, ValueSchema} from './parameters.ts'

/** Patterns, refs and paths become arguments of other programs, which the system limits. */
const MAX_TEXT_LENGTH = 8192

/** The arguments that were given, checked, under their right names and with their right types. */
export function validateArguments(
  parameters: Parameters,
  input: Record<string, unknown>,
  warn: (message: string) => void,
): Record<string, unknown> {
  const values = byParameter(Object.keys(parameters), input)
  const given: Record<string, unknown> = {}
  for (const [name, parameter] of Object.entries(parameters)) {
    const value = values.get(name)
    // Models write null or an empty string for "not given".
    if (value !== undefined && value !== null && value !== '') given[name] = validate(name, parameter, value, warn)
    else if (parameter.required) {
      const problem = value === '' ? 'must not be empty' : 'is required'
      throw new ToolError('invalid_input', `${name} ${problem}`, usage(name, parameter), {argument: name})
    }
  }
  return given
}

function byParameter(names: string[], input: Record<string, unknown>): Map<string, unknown> {
  const values = new Map<string, unknown>()
  for (const [key, value] of Object.entries(input)) {
    const name = snakeCase(key)
    if (!names.includes(name)) {
      const hint = suggest(key, names, `The arguments are: ${names.join(', ') || 'none'}.`)
      throw new ToolError('invalid_input', `Unknown argument ${echo(key)}`, hint, {argument: clip(key, 100)})
    }
    values.set(name, value)
  }
  return values
}

function validate(name: string, parameter: Parameter, given: unknown, warn: (message: string) => void): unknown {
  const {schema, cap} = parameter
  const value = asMeant(schema, given)
  if (cap !== undefined && typeof value === 'number' && value > cap) {
    warn(`${name} was lowered from ${value} to its cap, ${cap}.`)
    return cap
  }
  const {error} = validator(schema).safeParse(value)
  if (!error) return value
  const message = `${name} must be ${error.issues[0]?.message}, not ${clip(JSON.stringify(given), 60)}`
  throw new ToolError('invalid_input', message, usage(name, parameter), {argument: name})
}

/** Mends the known slips of models, and types the text that flags deliver. */
function asMeant({type}: ValueSchema, value: unknown): unknown {
  if (type === 'string' && typeof value === 'number') return String(value)
  if (typeof value !== 'string') return value
  if (type === 'integer' && /^\s*[+-]?\d+(\.0*)?\s*$/.test(value)) return Number(value)
  if (type === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true'
  return value
}

function validator({type, enum: choices, minimum}: ValueSchema): z.ZodMiniType {
  if (choices) return z.enum(choices, `one of ${choices.join(', ')}`)
  switch (type) {
    case 'boolean':
      return z.boolean('true or false')
    case 'integer':
      return z.int('a whole number').check(z.gte(minimum ?? Number.MIN_SAFE_INTEGER, `at least ${minimum}`))
    case 'string':
      return z
        .string('a string')
        .check(
          z.maxLength(MAX_TEXT_LENGTH, `at most ${MAX_TEXT_LENGTH} characters`),
          z.regex(/^[^\0]*$/, 'free of NUL'),
        )
  }
}

const usage = (name: string, {schema}: Parameter): string => `${name}: ${schema.description}.`
