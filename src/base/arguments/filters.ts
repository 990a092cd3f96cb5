// Arguments that leave results out. A model whose back end makes it fill in every argument may set one unawares.
import type {Warn} from '../answer.ts'
import {clip} from '../wording.ts'
import type {Parameter, Parameters} from './parameters.ts'

/** The choice that turns a filter off. */
export const NEUTRAL_CHOICE = 'any'

export function filter<Value>({schema, ...rules}: Parameter<Value>): Parameter<Value> {
  return {...rules, schema: {...schema, enum: schema.enum && [NEUTRAL_CHOICE, ...schema.enum]}, isFilter: true}
}

/** For an empty answer, which must not pass for "there is none at all". */
export function warnOfFilters(parameters: Parameters, given: Record<string, unknown>, warn: Warn): void {
  const filters = Object.entries(given)
    .filter(([name, value]) => parameters[name]?.isFilter && value !== false)
    .map(([name, value]) => `${name} ${clip(JSON.stringify(value), 100)}`)
  if (filters.length > 0) warn(`These filters were on: ${filters.join(', ')}.`)
}
