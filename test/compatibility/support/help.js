// The catalogue has neither the utility commands nor the global options, so those are read from the help.

const section = (help, name) => new RegExp(`^${name}\\n((?: .*\\n)+)`, 'm').exec(help)?.[1] ?? ''

/** Each row with its wrapped lines joined, as its head and its description. */
const rowsOf = (text) =>
  text
    .replace(/\n {3,}/g, ' ')
    .split('\n')
    .filter(Boolean)
    .map((row) => row.trim().split(/ {2,}/))

export const commandsIn = (help) => rowsOf(section(help, 'COMMANDS')).map(([command]) => command)

export const positionalsIn = (help) =>
  rowsOf(section(help, 'USAGE'))[0][0]
    .replace(/[[\]]/g, '')
    .split(' ')
    .slice(2)
    .filter((word) => word !== 'FLAGS')
    .map((word) => word.toLowerCase().replaceAll('-', '_'))

/** The flags of a section, in the form of a tool's parameters. */
export function flagsIn(help, name) {
  const properties = {}
  const required = []
  for (const [head, description = ''] of rowsOf(section(help, name))) {
    const [flag, value] = head.split(' ')
    properties[flag] = {
      type: value === undefined ? 'boolean' : value === 'N' ? 'integer' : 'string',
      enum: value?.includes('|') ? value.split('|') : undefined,
      default: /\(default (\d+)/.exec(description)?.[1],
      variable: /Also (GTOOLS_\w+)/.exec(description)?.[1],
    }
    if (description.includes('(required)')) required.push(flag)
  }
  return {type: 'object', properties, required}
}
