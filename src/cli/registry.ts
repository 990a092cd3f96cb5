import {tools, utilities} from 'gtools:commands'
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import type {ToolCommand} from '../core/command/tool-command.ts'
import {ToolError} from '../core/errors.ts'
import {suggest} from '../core/nearest.ts'
import {echo, kebabCase} from '../core/wording.ts'

export type CommandClass = typeof ToolCommand

/** Loads this command and no other. */
export async function loadCommand(name: string): Promise<CommandClass> {
  const given = kebabCase(name)
  const loaderOf = (id: string) => tools.get(id) ?? utilities.get(id)
  const load = loaderOf(given) ?? loaderOf(readAliases().get(given) ?? '')
  if (load) return (await load()).default
  const hint = suggest(given, [...tools.keys(), ...utilities.keys()], 'gtools --help lists the commands.')
  throw new ToolError('unknown_tool', `There is no command ${echo(name)}`, hint)
}

const loadAll = (loaders: typeof tools): Promise<CommandClass[]> =>
  Promise.all([...loaders.values()].map(async (load) => (await load()).default))

/** The commands that a model may call. */
export const loadTools = (): Promise<CommandClass[]> => loadAll(tools)

/** The commands about gtools itself. */
export const loadUtilities = (): Promise<CommandClass[]> => loadAll(utilities)

/** The build writes them down, so that resolving one loads no other command. */
const readAliases = (): Map<string, string> =>
  new Map(JSON.parse(readFileSync(join(__dirname, 'aliases.json'), 'utf8')))
