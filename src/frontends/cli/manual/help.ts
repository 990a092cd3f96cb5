import {HelpFormatter} from '@oclif/core/help'
import type {Config} from '@oclif/core/interfaces'
import {type CommandClass, loadTools} from '../../catalogue/registry.ts'
import {allOutlines, type FlagOutline, optionOutlines, outline, TAGLINE, USAGE} from './outline.ts'

const formatter = new HelpFormatter({bin: 'gtools'} as Config, {
  stripAnsi: !process.stdout.isTTY || Boolean(process.env.NO_COLOR),
})

const flagRows = (flags: FlagOutline[]): [string, string][] => flags.map(({usage, description}) => [usage, description])

export async function help(command: CommandClass | undefined): Promise<string> {
  const sections = command ? commandSections(command) : await overviewSections()
  return `${[...sections, formatter.section('OPTIONS', flagRows(optionOutlines()))].filter(Boolean).join('\n\n')}\n`
}

async function overviewSections(): Promise<string[]> {
  const commands = (await allOutlines(await loadTools())).map(({command, title}): [string, string] => [command, title])
  return [`gtools: ${TAGLINE}`, formatter.section('USAGE', USAGE), formatter.section('COMMANDS', commands)]
}

function commandSections({tool, aliases}: CommandClass): string[] {
  const {usage, flags, examples} = outline(tool)
  return [
    formatter.wrap(tool.description),
    formatter.section('USAGE', usage),
    aliases.length > 0 ? formatter.section('ALIASES', aliases.join(', ')) : '',
    flags.length > 0 ? formatter.section('FLAGS', flagRows(flags)) : '',
    // Not wrapped, so that each can be copied.
    examples.length === 0
      ? ''
      : `${formatter.section('EXAMPLES', '').trimEnd()}\n${examples.map(({title, line}) => `  # ${title}\n  ${line}`).join('\n\n')}`,
  ]
}
