// From an extension's JSON Schema to parameters. Only what every model provider accepts is taken.
import type {ObjectSchema, ValueSchema} from '../../../../types/extension.d.ts'
import {type Parameter, type Parameters, toJsonSchema} from '../../../base/arguments/parameters.ts'
import {isObject} from '../../../base/json.ts'
import {snakeCase} from '../../../base/wording.ts'
import {OPTIONS} from '../../../services/config/options.ts'

/** An extension may be older than the option `config`. For its tool, that flag is then the argument. */
const RESERVED = [...Object.keys(OPTIONS).map(snakeCase), 'input', 'help', 'version'].filter(
  (name) => name !== 'config',
)

export function parametersOf(schema: ObjectSchema = {}, isNested = false): Parameters {
  if (!isObject(schema as unknown) || (schema.type ?? 'object') !== 'object')
    throw new Error('parameters must be a JSON Schema of type object')
  const {properties = {}, required = []} = schema
  const missing = required.find((name) => !Object.hasOwn(properties, name))
  if (missing !== undefined) throw new Error(`the required argument ${missing} is not among the properties`)
  return Object.fromEntries(
    Object.entries(properties).map(([name, value]) => {
      if (!/^[A-Za-z]\w*$/.test(name))
        throw new Error(`the argument ${name} must be named with letters, digits and underscores`)
      if (!isNested && RESERVED.includes(name))
        throw new Error(`the argument ${name} has the name of an option of gtools`)
      return [name, {...parameterOf(name, value, isNested), required: required.includes(name)}]
    }),
  )
}

function parameterOf(name: string, given: ValueSchema, isNested: boolean): Parameter {
  const {type, description = name, enum: choices, minimum, maximum, items} = given
  const schema = {type, description, default: given.default}
  if (type === 'string' && choices?.every((choice) => typeof choice === 'string'))
    return {schema: {...schema, enum: choices}}
  if (choices) throw new Error(`the argument ${name} can have an enum only of strings`)
  if (type === 'string') return {schema, verbatim: {}}
  if (type === 'integer' || type === 'number') return {schema: {...schema, minimum}, cap: maximum}
  if (type === 'boolean' && given.default)
    throw new Error(`the boolean ${name} must default to false, as a flag can only turn it on`)
  if (type === 'boolean') return {schema: {...schema, default: false}}
  if (type === 'array' && items?.type === 'string') return {schema: {...schema, items: {type: 'string'}}}
  if (type === 'array' && items?.type === 'object' && !isNested) {
    const fields = parametersOf(items, true)
    return {schema: {...schema, items: toJsonSchema(fields)}, fields}
  }
  throw new Error(
    `the argument ${name} must be a string, a number, a boolean, or an array of strings or of flat objects`,
  )
}
