import type {Parameters, ValueSchema} from './parameters.ts'

export interface ObjectSchema {
  type: 'object'
  properties: Record<string, ValueSchema>
  required: string[]
}

export function toJsonSchema(parameters: Parameters): ObjectSchema {
  const entries = Object.entries(parameters)
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, {schema}]) => [name, schema])),
    required: entries.filter(([, {required}]) => required).map(([name]) => name),
  }
}
