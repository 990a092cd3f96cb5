import type {Warn} from '../answer.ts'
import {ToolError} from '../errors.ts'
import {isObject, parseJson, refuseIfDeep} from '../json.ts'
import {suggest} from '../nearest.ts'
import {clip, quoteClipped, snakeCase} from '../wording.ts'
import {NEUTRAL_CHOICE} from './filters.ts'
import {mapItems} from './items.ts'
import type {Parameter, ParameterSchema, Parameters} from './parameters.ts'

/** Patterns, refs and paths become arguments of other programs, which the system limits. */
const MAX_TEXT_LENGTH = 8192

const MAX_ITEMS = 1000

/** The arguments that were given, checked, under their right names and with their right types. */
export function validateArguments(
  parameters: Parameters,
  input: Record<string, unknown>,
  warn: Warn,
): Record<string, unknown> {
  const values = byParameter(Object.keys(parameters), input)
  const given: Record<string, unknown> = {}
  for (const [name, parameter] of Object.entries(parameters)) {
    const value = values.get(name)
    if (isGiven(parameter, value)) given[name] = validate(name, parameter, value, warn)
    else if (parameter.required)
      throw invalidArgument(name, parameter, value === '' ? 'must not be empty' : 'is required')
  }
  return given
}

/** Some back ends make a model fill in every argument. It then writes null, "", 0 or "any" for one that it does not mean. */
function isGiven({schema, verbatim, required, isFilter, path, fields}: Parameter, value: unknown): boolean {
  if (value === undefined || value === null) return false
  if ((path || fields) && !required && Array.isArray(value) && value.length === 0) return false
  if (value === '') return verbatim !== undefined && !verbatim.needsText
  if (value === NEUTRAL_CHOICE && isFilter && schema.enum) return false
  // A flag delivers the text "0". Whoever types that means something by it, and is told that it cannot be.
  return !(value === 0 && (schema.minimum ?? 0) > 0 && !required)
}

function byParameter(names: string[], input: Record<string, unknown>): Map<string, unknown> {
  const values = new Map<string, unknown>()
  for (const [key, value] of Object.entries(input)) {
    const name = snakeCase(key)
    if (!names.includes(name)) {
      const hint = suggest(key, names, `The arguments are: ${names.join(', ') || 'none'}.`)
      throw new ToolError('invalid_input', `Unknown argument ${quoteClipped(key)}`, hint, {argument: clip(key, 100)})
    }
    if (values.has(name)) throw givenTwice(name)
    values.set(name, value)
  }
  return values
}

function validate(name: string, parameter: Parameter, given: unknown, warn: Warn): unknown {
  const {schema, cap, fields} = parameter
  refuseIfDeep(given, name)
  if (schema.type === 'array' && parameter.path) return validatePaths(name, parameter, given, warn)
  const value = schema.type === 'array' && typeof given === 'string' ? parseJson(given, name) : coerce(schema, given)
  if (fields) return validateList(name, parameter, fields, value, warn)
  if (cap !== undefined && typeof value === 'number' && value > cap) {
    warn(`${name} was lowered from ${value} to its cap, ${cap}.`)
    return cap
  }
  const expected = findUnmetRule(parameter, value)
  if (expected === undefined) return value
  throw invalidArgument(name, parameter, `must be ${expected}, not ${clip(JSON.stringify(given), 60)}`)
}

function validateList(name: string, parameter: Parameter, fields: Parameters, value: unknown, warn: Warn): unknown[] {
  const items = isObject(value) ? [value] : value
  const keys = Object.keys(fields).join(', ')
  if (!Array.isArray(items) || items.length === 0 || items.length > MAX_ITEMS)
    throw invalidArgument(name, parameter, `must be a list of 1 to ${MAX_ITEMS} objects with ${keys}`)
  return mapItems(name, items, (given: unknown) => {
    const item = typeof given === 'string' ? parseJson(given, 'The item') : given
    if (isObject(item)) return validateArguments(fields, item, warn)
    throw new ToolError('invalid_input', 'The item is not an object', `Pass an object with ${keys}.`, {argument: name})
  })
}

/** A flag delivers a list as JSON. Any other text is one path, such as `[id].tsx`. */
function validatePaths(name: string, parameter: Parameter, given: unknown, warn: Warn): unknown[] {
  let items = given
  if (typeof given === 'string') items = /^\s*\[\s*["\]]/.test(given) ? parseJson(given, name) : [given]
  if (!Array.isArray(items) || items.length === 0 || items.length > MAX_ITEMS)
    throw invalidArgument(name, parameter, `must be a list of 1 to ${MAX_ITEMS} paths`)
  const onePath: Parameter = {...parameter, schema: {...parameter.schema, type: 'string'}}
  return mapItems(name, items, (item: unknown) => {
    if (item === '') throw invalidArgument(name, parameter, 'must not hold an empty path')
    return validate(name, onePath, item, warn)
  })
}

export const givenTwice = (name: string): ToolError =>
  new ToolError('invalid_input', `${name} is given twice`, 'Give it once.', {argument: name})

/** Mends the known slips of models, and types the text that flags deliver. */
function coerce({type}: ParameterSchema, value: unknown): unknown {
  if (type === 'string' && Number.isSafeInteger(value)) return String(value)
  if (typeof value !== 'string') return value
  if (type === 'integer' && /^\s*[+-]?\d+(\.0*)?\s*$/.test(value)) return Number(value)
  if (type === 'number' && value.trim() !== '' && Number.isFinite(Number(value))) return Number(value)
  if (type === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true'
  return value
}

/** What the value would have to be, in words that follow "must be". Undefined if it is sound. */
function findUnmetRule(
  {schema: {type, enum: choices, minimum}, verbatim, path}: Parameter,
  value: unknown,
): string | undefined {
  if (choices) return choices.some((choice) => choice === value) ? undefined : `one of ${choices.join(', ')}`
  switch (type) {
    case 'boolean':
      return typeof value === 'boolean' ? undefined : 'true or false'
    case 'array':
      return Array.isArray(value) && value.every((item) => typeof item === 'string') ? undefined : 'a list of strings'
    case 'integer':
    case 'number':
      if (type === 'integer' && !Number.isSafeInteger(value)) return 'a whole number'
      if (!Number.isFinite(value)) return 'a number'
      return minimum !== undefined && Number(value) < minimum ? `at least ${minimum}` : undefined
    case 'string':
      if (typeof value !== 'string') return 'a string'
      if ((verbatim || path) && !value.isWellFormed()) return 'Unicode text, without half of a surrogate pair'
      if (verbatim) return undefined
      if (value.length > MAX_TEXT_LENGTH) return `at most ${MAX_TEXT_LENGTH} characters`
      return value.includes('\0') ? 'free of NUL' : undefined
  }
}

const invalidArgument = (name: string, {schema}: Parameter, problem: string): ToolError =>
  new ToolError('invalid_input', `${name} ${problem}`, `${name}: ${schema.description}.`, {argument: name})
