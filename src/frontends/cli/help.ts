// `--help`. The overview comes from oclif's manifest, and so loads no command.
import type {Config} from '@oclif/core/config'
import {HelpFormatter} from '@oclif/core/help'
import type {Tool} from '../../pipeline/tool.ts'
import type {KnownCommand} from '../catalogue/catalogue.ts'
import {type FlagOutline, outlineCommand, outlineOptions, sortByCategory, TAGLINE, USAGE} from './manual/outline.ts'

export function overviewHelp(
  {tools, utilities}: Record<'tools' | 'utilities', KnownCommand[]>,
  config: Config,
): string {
  const formatter = createFormatter(config)
  const rows = [...sortByCategory(tools), ...utilities].map(({id, summary}): [string, string] => [id, summary])
  return joinWithOptions(formatter, [
    `gtools: ${TAGLINE}`,
    formatter.section('USAGE', USAGE),
    formatter.section('COMMANDS', rows),
  ])
}

export function commandHelp(tool: Tool, config: Config): string {
  const formatter = createFormatter(config)
  const {usage, flags, examples} = outlineCommand(tool)
  const sections = [formatter.wrap(tool.description), formatter.section('USAGE', usage)]
  if (tool.aliases) sections.push(formatter.section('ALIASES', tool.aliases.join(', ')))
  if (flags.length > 0) sections.push(formatter.section('FLAGS', toRows(flags)))
  if (examples.length > 0) {
    // These are not wrapped, so that each can be copied.
    const lines = examples.map(({title, line}) => `  # ${title}\n  ${line}`)
    sections.push(`${formatter.section('EXAMPLES', '').trimEnd()}\n${lines.join('\n\n')}`)
  }
  return joinWithOptions(formatter, sections)
}

const createFormatter = (config: Config): HelpFormatter =>
  new HelpFormatter(config, {stripAnsi: !process.stdout.isTTY || Boolean(process.env.NO_COLOR)})

const toRows = (flags: FlagOutline[]): [string, string][] => flags.map(({usage, description}) => [usage, description])

const joinWithOptions = (formatter: HelpFormatter, sections: string[]): string =>
  `${[...sections, formatter.section('OPTIONS', toRows(outlineOptions()))].join('\n\n')}\n`
