import assert from 'node:assert/strict'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {commandsIn, flagsIn, positionalsIn} from '../support/help.js'
import {installProbe} from '../support/probe.js'
import {configFolder} from '../support/stored.js'

const ABOVE_ANY_CAP = 1_000_000_000

const kebabCase = (name) => name.replaceAll('_', '-')

const withoutDescriptions = (value) =>
  JSON.parse(JSON.stringify(value), (key, part) =>
    key === 'description' && typeof part === 'string' ? undefined : part,
  )

function sampleOf(name, schema) {
  if (schema.enum) return schema.enum.at(-1)
  if (schema.type === 'array') return [sampleOf(name, schema.items)]
  if (schema.type === 'object')
    return Object.fromEntries(Object.entries(schema.properties).map(([key, field]) => [key, sampleOf(key, field)]))
  return {string: `some-${name}`, boolean: true}[schema.type] ?? ABOVE_ANY_CAP
}

function commandLine(name, positionals, args) {
  const flags = Object.entries(args)
    .filter(([key]) => !positionals.includes(key))
    .map(([key, value]) => (value === true ? `--${kebabCase(key)}` : `--${kebabCase(key)}=${wordOf(value)}`))
  return [kebabCase(name), ...positionals.map((key) => wordOf(args[key])), ...flags]
}

const wordOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value))

export async function recordCatalogue(box) {
  const help = async (...argv) => (await box.spawn([...argv, '--help'])).stdout
  const overview = await help()
  const catalogue = (await box.data('tools')).tools
  const utilities = []
  for (const command of commandsIn(overview)) {
    if (catalogue.some(({name}) => kebabCase(name) === command)) continue
    const text = await help(command)
    utilities.push({command, positionals: positionalsIn(text), flags: flagsIn(text, 'FLAGS')})
  }

  const probe = installProbe(box)
  const tools = []
  for (const {available, examples, ...tool} of withoutDescriptions(catalogue)) {
    const positionals = positionalsIn(await help(tool.name))
    // The release lowers each number to its cap, so the call that is kept has the most that it took.
    const {args} = await probe(commandLine(tool.name, positionals, sampleOf('', tool.parameters)))
    assert.deepEqual(Object.keys(args), Object.keys(tool.parameters.properties))
    tools.push({...tool, call: {argv: commandLine(tool.name, positionals, args), args}})
  }
  box.keepJson('catalogue.json', {tools, utilities, options: flagsIn(overview, 'OPTIONS')})
}

export async function recordLisp(box) {
  box.write({[join(configFolder(box), 'config.json')]: JSON.stringify({shell: {enabled: true}})})
  const {stdout, stderr} = await box.emacs(
    '-l',
    fileURLToPath(new URL('../support/public-symbols.el', import.meta.url)),
  )
  assert.ok(stdout, stderr)
  box.keepJson('lisp.json', JSON.parse(stdout))
}
