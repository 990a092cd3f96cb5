import {type ObjectSchema, toJsonSchema} from '../core/arguments/json-schema.ts'
import {type Effect, MODES, type Mode} from '../core/permissions/modes.ts'
import {locate} from '../core/process/programs.ts'
import type {Tool} from '../core/tool.ts'
import {loadTools} from './registry.ts'

export interface CatalogueEntry {
  name: string
  description: string
  category: string
  tags: string[]
  effect: Effect
  available: boolean
  modes: readonly Mode[]
  parameters: ObjectSchema
  aliases: string[]
  examples: Tool['examples']
}

export const isAvailable = ({needsOneOf}: Tool): boolean => needsOneOf?.some(locate) ?? true

/** The first sentence of a description. */
export const titleOf = ({description}: {description: string}): string => description.split(/\.(?: |$)/)[0] ?? ''

export async function readCatalogue(): Promise<CatalogueEntry[]> {
  return (await loadTools()).map(({tool}) => {
    const {name, description, category, tags, effect, parameters, aliases = [], examples} = tool
    return {
      name,
      description,
      category,
      tags,
      effect,
      available: isAvailable(tool),
      modes: tool.modes ?? MODES,
      parameters: toJsonSchema(parameters),
      aliases,
      examples,
    }
  })
}
