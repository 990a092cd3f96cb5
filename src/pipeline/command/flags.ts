import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'
import type {ArgInput, FlagInput} from '@oclif/core/interfaces'
import type {Parameter} from '../../base/arguments/parameters.ts'
import {kebabCase} from '../../base/wording.ts'
import {optionDefinitions} from '../../services/config/options.ts'
import type {Tool} from '../tool.ts'
import {unshield} from './argv.ts'

type OclifFlag = FlagInput[string]

const parse = async (value: string): Promise<string> => unshield(value)

export const INPUT_DESCRIPTION = 'The arguments as a JSON object; - reads it from standard input'

/** The flags that every command takes. */
export const globalFlags = (): FlagInput => ({
  input: Flags.string({
    summary: INPUT_DESCRIPTION,
    helpValue: 'JSON',
    parse,
  }),
  ...Object.fromEntries(
    optionDefinitions.map(([name, {description: summary, placeholder: helpValue, repeatable}]) => {
      if (helpValue === undefined) return [name, Flags.boolean({summary})]
      const shared = {summary, helpValue, parse}
      return [
        name,
        repeatable ? Flags.string({...shared, multiple: true, multipleNonGreedy: true}) : Flags.string(shared),
      ]
    }),
  ),
})

export const flagsOf = ({parameters}: Tool): FlagInput =>
  Object.fromEntries(Object.entries(parameters).map(([name, parameter]) => [kebabCase(name), toFlag(parameter)]))

export const positionalsOf = (tool: Tool): string[] => tool.positionals ?? Object.keys(tool.parameters).slice(0, 1)

export const argsOf = (tool: Tool): ArgInput =>
  Object.fromEntries(
    positionalsOf(tool).map((name) => [
      name,
      Args.string({description: tool.parameters[name]?.schema.description, ignoreStdin: true, parse}),
    ]),
  )

export const placeholderOf = ({schema, path}: Parameter): string =>
  schema.enum?.join('|') ??
  (path ? 'PATH' : {integer: 'N', number: 'N', array: 'JSON', string: 'TEXT', boolean: ''}[schema.type])

/** Values stay text here. The pipeline checks them, in the same way for every front end. */
function toFlag(parameter: Parameter): OclifFlag {
  const {type, description: summary} = parameter.schema
  return type === 'boolean'
    ? Flags.boolean({summary})
    : Flags.string({summary, helpValue: placeholderOf(parameter), parse})
}
