// What help, the man page and the tool reference all say of a command. Each of them only lays it out.

import {kebabCase, quoteForShell} from '../../../base/wording.ts'
import {INPUT_DESCRIPTION, placeholderOf, positionalsOf} from '../../../pipeline/command/flags.ts'
import {type Tool, titleOf} from '../../../pipeline/tool.ts'
import {optionDefinitions} from '../../../services/config/options.ts'

export const TAGLINE = 'safe hands and eyes for a language model'

export const USAGE = 'gtools COMMAND [ARGUMENTS] [OPTIONS]'

export interface FlagOutline {
  usage: string
  description: string
}

export interface CommandOutline {
  tool: Tool
  command: string
  title: string
  usage: string
  flags: FlagOutline[]
  examples: {title: string; line: string}[]
}

export function outlineCommand(tool: Tool): CommandOutline {
  const command = kebabCase(tool.name)
  const positionals = positionalsOf(tool).map((name) =>
    (tool.parameters[name]?.required ? name : `[${name}]`).toUpperCase(),
  )
  return {
    tool,
    command,
    title: titleOf(tool),
    usage: ['gtools', command, ...positionals, '[FLAGS]'].join(' '),
    flags: Object.entries(tool.parameters).map(([name, parameter]) => ({
      usage: `--${kebabCase(name)}${parameter.schema.type === 'boolean' ? '' : ` ${placeholderOf(parameter)}`}`,
      description: `${parameter.schema.description}${parameter.required ? ' (required)' : ''}`,
    })),
    examples: tool.examples.map(({title, argv}) => ({
      title,
      line: ['gtools', command, ...argv.map(quoteForShell)].join(' '),
    })),
  }
}

export const sortByCategory = <Item extends {category: string}>(items: Item[]): Item[] =>
  items.toSorted((a, b) => a.category.localeCompare(b.category, 'en'))

export const outlineOptions = (): FlagOutline[] => [
  {usage: '--input JSON', description: INPUT_DESCRIPTION},
  ...optionDefinitions.map(([name, {description, placeholder, variable}]) => ({
    usage: placeholder ? `--${name} ${placeholder}` : `--${name}`,
    description: variable ? `${description}. Also ${variable}` : description,
  })),
  {usage: '--help', description: 'Show help, for a command if one is given'},
  {usage: '--version', description: 'Show the version'},
]
