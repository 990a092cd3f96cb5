// Shell completion, from the same definitions as the help.

import type {Parameter} from '../../../base/arguments/parameters.ts'
import {kebabCase} from '../../../base/wording.ts'
import {INPUT_DESCRIPTION, positionalsOf} from '../../../pipeline/command/flags.ts'
import {type Tool, titleOf} from '../../../pipeline/tool.ts'
import {optionDefinitions} from '../../../services/config/options.ts'

interface CompletedFlag {
  name: string
  description: string
  /** What follows it. A list is of its choices. */
  takes: 'nothing' | 'text' | 'path' | readonly string[]
}

const quote = (text: string): string => `'${text.replace(/\s+/g, ' ').replaceAll("'", "'\\''")}'`

const flagOf = ([name, parameter]: [string, Parameter]): CompletedFlag => ({
  name: `--${kebabCase(name)}`,
  description: parameter.schema.description,
  takes: valueOfParameter(parameter),
})

function valueOfParameter({schema, path}: Parameter): CompletedFlag['takes'] {
  if (schema.type === 'boolean') return 'nothing'
  if (path) return 'path'
  return schema.enum?.filter((choice) => /^[\w.-]+$/.test(choice)) ?? 'text'
}

function valueOfOption(placeholder: string | undefined): CompletedFlag['takes'] {
  if (placeholder === undefined) return 'nothing'
  if (placeholder === 'DIR') return 'path'
  return placeholder.includes('|') ? placeholder.split('|') : 'text'
}

const flagsOf = (tool: Tool): CompletedFlag[] => Object.entries(tool.parameters).map(flagOf)

const sharedFlags = (): CompletedFlag[] => [
  {name: '--input', description: INPUT_DESCRIPTION, takes: 'text'},
  {name: '--help', description: 'Show the help', takes: 'nothing'},
  ...optionDefinitions.map(
    ([name, {description, placeholder}]): CompletedFlag => ({
      name: `--${name}`,
      description,
      takes: valueOfOption(placeholder),
    }),
  ),
]

export function bashCompletion(tools: Tool[]): string {
  const names = (flags: CompletedFlag[]): string => flags.map(({name}) => name).join(' ')
  const valuesOf = (command: string, flags: CompletedFlag[]): string[] =>
    flags.flatMap(({name, takes}) =>
      takes === 'nothing'
        ? []
        : `    ${command}:${name}) words=${quote(typeof takes === 'string' ? '' : takes.join(' '))} ;;`,
    )
  return `_gtools() {
  local word=\${COMP_WORDS[COMP_CWORD]} command=\${COMP_WORDS[1]} words=
  if ((COMP_CWORD == 1)); then
    words=${quote(`${tools.map(({name}) => kebabCase(name)).join(' ')} --help --version`)}
  else case $command:\${COMP_WORDS[COMP_CWORD - 1]} in
${[...valuesOf('*', sharedFlags()), ...tools.flatMap((tool) => valuesOf(kebabCase(tool.name), flagsOf(tool)))].join('\n')}
    *) [[ $word == -* ]] && case $command in
${tools.map((tool) => `      ${kebabCase(tool.name)}) words=${quote(names([...flagsOf(tool), ...sharedFlags()]))} ;;`).join('\n')}
    esac ;;
  esac fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _gtools gtools
`
}

export function zshCompletion(tools: Tool[]): string {
  const escapeForZsh = (text: string): string => text.replace(/[\\[\]:]/g, '\\$&')
  const actionOf = ({takes}: CompletedFlag): string =>
    typeof takes === 'string'
      ? {nothing: '', text: ':text:( )', path: ':path:_files'}[takes]
      : `:choice:(${takes.join(' ')})`
  const specOf = (flag: CompletedFlag): string =>
    quote(`${flag.name}[${escapeForZsh(flag.description)}]${actionOf(flag)}`)
  const specsOf = (tool: Tool): string[] => {
    const flags = flagsOf(tool)
    const positionals = positionalsOf(tool).flatMap(
      (name) => flags.find((flag) => flag.name === `--${kebabCase(name)}`) ?? [],
    )
    return [...flags.map(specOf), ...positionals.map((flag) => quote(`:${actionOf(flag) || ':text:( )'}`))]
  }
  return `#compdef gtools
_gtools() {
  local -a commands=(
${tools.map((tool) => `    ${quote(`${kebabCase(tool.name)}:${titleOf(tool)}`)}`).join('\n')}
  )
  ((CURRENT == 2)) && { _describe command commands; return }
  local -a shared=(${sharedFlags().map(specOf).join(' ')})
  shift words && ((CURRENT--))
  case $words[1] in
${tools.map((tool) => `    ${kebabCase(tool.name)}) _arguments $shared ${specsOf(tool).join(' ')} ;;`).join('\n')}
  esac
}
if [[ $funcstack[1] == _gtools ]]; then _gtools "$@"; else compdef _gtools gtools; fi
`
}
