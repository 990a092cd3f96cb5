import {version} from '../../../../package.json'
import {type CommandOutline, type FlagOutline, outlineOptions, TAGLINE, USAGE} from './outline.ts'

const ESCAPES: Record<string, string> = {
  '\\': '\\e',
  '-': '\\-',
  "'": '\\(aq',
  '`': '\\(ga',
  '~': '\\(ti',
  '^': '\\(ha',
}

const escapeRoff = (text: string): string =>
  text.replace(/[\\'`~^-]/g, (character) => ESCAPES[character] ?? character).replace(/^\./, '\\&.')

const terms = (rows: FlagOutline[]): string[] =>
  rows.flatMap(({usage, description}) => ['.TP', `\\fB${escapeRoff(usage)}\\fR`, escapeRoff(`${description}.`)])

export function manPage(commands: CommandOutline[]): string {
  return [
    '.\\" Generated from the tool definitions by "npm run docs".',
    `.TH GTOOLS 1 "" "gtools ${version}" "User Commands"`,
    ...['.SH NAME', `gtools \\- ${TAGLINE}`],
    ...['.SH SYNOPSIS', escapeRoff(USAGE)],
    '.SH DESCRIPTION',
    'Each command is a tool that a model may call.',
    'It prints one JSON object, also when it fails, with the keys',
    'version, ok, tool, summary, data, truncated, next, warnings and error.',
    escapeRoff('When next is not null, pass it to --input to continue.'),
    'Tools reach only the roots, by default the home folder and the git work tree of the working directory,',
    'and never secrets such as keys.',
    ...['.SH OPTIONS', ...terms(outlineOptions())],
    ...['.SH COMMANDS', ...commands.flatMap(commandSection)],
    '.SH EXIT STATUS',
    ...terms([
      {usage: '0', description: 'Success, also with an empty result'},
      {usage: '1', description: 'The tool failed'},
      {usage: '2', description: 'Invalid input, or an unknown command'},
      {usage: '3', description: 'Outside the roots, or denied'},
      {usage: '4', description: "The call needs the user's approval"},
    ]),
    '.SH FILES',
    ...terms([
      {usage: '$XDG_CONFIG_HOME/gtools/config.json', description: 'The config'},
      {usage: '$XDG_STATE_HOME/gtools', description: 'All that gtools keeps'},
    ]),
    '',
  ].join('\n')
}

const commandSection = ({tool, usage, flags, examples}: CommandOutline): string[] => [
  `.SS ${escapeRoff(usage)}`,
  escapeRoff(tool.description),
  ...(tool.aliases ? ['.PP', escapeRoff(`Also called ${tool.aliases.join(' or ')}.`)] : []),
  ...terms(flags),
  ...examples.flatMap(({title, line}) => [
    '.PP',
    escapeRoff(`${title}:`),
    '.RS',
    '.EX',
    escapeRoff(line),
    '.EE',
    '.RE',
  ]),
]
