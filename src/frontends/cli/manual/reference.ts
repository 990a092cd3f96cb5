import {type CommandOutline, type FlagOutline, outlineOptions} from './outline.ts'

const escapeMarkdown = (text: string): string => text.replace(/[\\*|<[^]/g, '\\$&')

const table = (heading: string, rows: FlagOutline[]): string =>
  [
    `| ${heading} | Meaning |`,
    '|---|---|',
    ...rows.map(({usage, description}) => `| \`${usage.replaceAll('|', '\\|')}\` | ${escapeMarkdown(description)} |`),
  ].join('\n')

export function toolReference(commands: CommandOutline[]): string {
  const blocks = [
    '<!-- Generated from the tool definitions by `npm run docs`. -->',
    '# Tool reference',
    'The tool `git_diff` is the command `git-diff`, and its argument `stat_only` is the flag `--stat-only`. ' +
      'The descriptions are those that a model reads. [The envelope](envelope.md) has the shape of the answers.',
    commands.map(({command, title}) => `- [${command}](#${command}): ${escapeMarkdown(title)}`).join('\n'),
    '## Options of every command',
    table('Option', outlineOptions()),
    ...commands.flatMap(commandSection),
  ]
  return `${blocks.join('\n\n')}\n`
}

function commandSection({tool, command, usage, flags, examples}: CommandOutline): string[] {
  const facts = [
    `Usage: \`${usage}\``,
    `Category: ${tool.category}`,
    `Effect: ${tool.effect}`,
    tool.tags.length > 0 && `Tags: ${tool.tags.join(', ')}`,
    tool.aliases && `Aliases: ${tool.aliases.join(', ')}`,
    tool.needsOneOf && `Needs: ${tool.needsOneOf.join(' or ')}`,
  ]
  return [
    `## ${command}`,
    escapeMarkdown(tool.description),
    `${facts.filter(Boolean).join('. ')}.`,
    ...(flags.length > 0 ? [table('Flag', flags)] : []),
    ['```sh', ...examples.flatMap(({title, line}) => [`# ${title}`, line]), '```'].join('\n'),
  ]
}
