// Every command by its name: the built-in ones, as the user's extensions have left them.
import {tools, utilities} from 'gtools:commands'
import {existsSync, readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {foldersOf} from '../../base/folders.ts'
import {suggest} from '../../base/nearest.ts'
import {kebabCase, quoteClipped} from '../../base/wording.ts'
import type {Toolbox} from '../../pipeline/call.ts'
import {defineTool, type ToolCommand} from '../../pipeline/command/tool-command.ts'
import type {Extensions} from './extensions/load.ts'

export type CommandClass = typeof ToolCommand

let loading: Promise<Extensions | undefined> | undefined

/** Undefined when there are none, which takes one look at the disk to tell. */
export function extensions(): Promise<Extensions | undefined> {
  loading ??= (async () => {
    const folder = foldersOf(process.env).extensions
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.mjs$/.test(name)) : []
    if (names.length === 0) return undefined
    const builtIns = {tools: [...tools.keys()], reserved: [...utilities.keys(), ...readAliases().keys()]}
    return (await import('./extensions/load.ts')).loadExtensions(
      names.sort().map((name) => join(folder, name)),
      builtIns,
    )
  })()
  return loading
}

export async function toolbox(): Promise<Toolbox> {
  const loaded = await extensions()
  return {
    middleware: loaded?.middleware ?? [],
    takeWarnings: () => (loaded ? [...loaded.loadErrors, ...loaded.strayErrors.splice(0)] : []),
    find: async (name) => (await loadTool(name)).tool,
    findBuiltIn: async (name) => (await tools.get(kebabCase(name))?.())?.default.tool,
  }
}

/** Loads this command and no other. */
export async function loadCommand(name: string): Promise<CommandClass> {
  return (await utilities.get(kebabCase(name))?.())?.default ?? loadTool(name, [...utilities.keys()])
}

/** One that a model may call. `others` are further names that may have been meant. */
async function loadTool(name: string, others: string[] = []): Promise<CommandClass> {
  const own = (await extensions())?.tools
  const given = kebabCase(name)
  const command = tools.has(given) || own?.has(given) ? given : (readAliases().get(given) ?? given)
  const registered = own?.get(command)
  if (registered) return defineTool(registered)
  const load = registered === null ? undefined : tools.get(command)
  if (load) return (await load()).default
  const hint = suggest(given, [...(await toolNames()), ...others], 'gtools --help lists the commands.')
  throw new ToolError('unknown_tool', `There is no command ${quoteClipped(name)}`, hint)
}

async function toolNames(): Promise<string[]> {
  const own = (await extensions())?.tools
  return [...new Set([...tools.keys(), ...(own?.keys() ?? [])])].filter((command) => own?.get(command) !== null)
}

/** The commands that a model may call. */
export const loadTools = async (): Promise<CommandClass[]> =>
  Promise.all((await toolNames()).map((name) => loadTool(name)))

const loadAll = (loaders: typeof tools): Promise<CommandClass[]> =>
  Promise.all([...loaders.values()].map(async (load) => (await load()).default))

/** For the manual, which must not depend on who builds it. */
export const loadBuiltInTools = (): Promise<CommandClass[]> => loadAll(tools)

/** The commands about gtools itself. */
export const loadUtilities = (): Promise<CommandClass[]> => loadAll(utilities)

/** The build writes them down, so that resolving one loads no other command. */
const readAliases = (): Map<string, string> =>
  new Map(JSON.parse(readFileSync(join(__dirname, 'aliases.json'), 'utf8')))
