// Every command by its name. oclif finds the built-in ones, and the user's extensions may add tools, replace them or
// take them away. A `Catalogue` joins the two, and loads a command only when it is asked for. To a call, it is the
// `Toolbox`. listing.ts describes its tools to clients.
import {existsSync, readdirSync} from 'node:fs'
import {join} from 'node:path'
import type {Command} from '@oclif/core/command'
import {ToolError} from '../../base/errors.ts'
import {suggest} from '../../base/nearest.ts'
import {kebabCase, quoteClipped} from '../../base/wording.ts'
import {type CommandFacts, defineTool, type ToolCommandClass} from '../../pipeline/command/tool-command.ts'
import {type Hooks, type Tool, type Toolbox, titleOf} from '../../pipeline/tool.ts'
import type {TranscriptStyle} from '../../services/transcript/view.ts'
import type {Extensions} from './extensions/load.ts'

/** A command that need not be loaded yet. All but `load` comes from oclif's manifest. */
export type KnownCommand = Command.Loadable & CommandFacts

const NO_EXTENSIONS: Extensions = {
  tools: new Map(),
  middleware: [],
  transcriptStyle: {displays: new Map(), groups: [], wrappers: []},
  loadErrors: [],
  strayErrors: [],
}

/** The class of a command, which holds its tool. */
export const loadCommand = async (command: Command.Loadable): Promise<ToolCommandClass> =>
  (await command.load()) as ToolCommandClass

const loadTool = async (command: KnownCommand): Promise<Tool> => (await loadCommand(command)).tool

export class Catalogue implements Toolbox {
  readonly middleware: Hooks[]
  readonly transcriptStyle: TranscriptStyle

  /** Most calls never need `listBuiltIns`, which takes longer than they do. */
  constructor(
    private readonly listBuiltIns: () => Promise<KnownCommand[]>,
    private readonly extensions = NO_EXTENSIONS,
  ) {
    this.middleware = extensions.middleware
    this.transcriptStyle = extensions.transcriptStyle
  }

  /** Where there are no extensions, it takes one look at the disk to tell. */
  static async withExtensions(listBuiltIns: () => Promise<KnownCommand[]>, folder: string): Promise<Catalogue> {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.mjs$/.test(name)) : []
    if (names.length === 0) return new Catalogue(listBuiltIns)
    const {loadExtensions} = await import('./extensions/load.ts')
    const files = names.sort().map((name) => join(folder, name))
    const builtIns = await listBuiltIns()
    const tools = builtIns.filter(({isUtility}) => !isUtility).map(({id}) => id)
    const reserved = builtIns.flatMap(({id, aliases, isUtility}) => (isUtility ? id : aliases))
    return new Catalogue(listBuiltIns, await loadExtensions(files, {tools, reserved}))
  }

  /** Whether an extension has added, replaced or taken away the tool of this name. */
  isAltered(name: string): boolean {
    return this.extensions.tools.has(kebabCase(name))
  }

  /** The commands that a model may call, and those about gtools itself. */
  async listCommands(): Promise<{tools: KnownCommand[]; utilities: KnownCommand[]}> {
    const builtIns = await this.listBuiltIns()
    const tools = new Map(builtIns.filter(({isUtility}) => !isUtility).map((command) => [command.id, command]))
    for (const [id, tool] of this.extensions.tools) {
      if (tool === null) tools.delete(id)
      else tools.set(id, toKnownCommand(tool))
    }
    return {tools: [...tools.values()], utilities: builtIns.filter(({isUtility}) => isUtility)}
  }

  async findCommand(name: string): Promise<KnownCommand> {
    const {tools, utilities} = await this.listCommands()
    return this.#findAmong([...tools, ...utilities], name)
  }

  async findTool(name: string): Promise<Tool> {
    return loadTool(await this.#findAmong((await this.listCommands()).tools, name))
  }

  async findBuiltIn(name: string): Promise<Tool | undefined> {
    const command = (await this.listBuiltIns()).find(({id, isUtility}) => !isUtility && id === kebabCase(name))
    return command && loadTool(command)
  }

  async listTools(): Promise<Tool[]> {
    return Promise.all((await this.listCommands()).tools.map(loadTool))
  }

  async listUtilities(): Promise<Tool[]> {
    return Promise.all((await this.listCommands()).utilities.map(loadTool))
  }

  takeWarnings(): string[] {
    return [...this.extensions.loadErrors, ...this.extensions.strayErrors.splice(0)]
  }

  async #findAmong(commands: KnownCommand[], name: string): Promise<KnownCommand> {
    const given = kebabCase(name)
    // An alias leads to whatever has replaced its tool.
    const id = (await this.listBuiltIns()).find(({aliases}) => aliases.includes(given))?.id ?? given
    const command = commands.find((each) => each.id === id)
    if (command) return command
    const ids = commands.map((each) => each.id)
    const hint = suggest(given, ids, 'gtools --help lists the commands.')
    throw new ToolError('unknown_tool', `There is no command ${quoteClipped(name)}`, hint)
  }
}

/** Lets oclif run a tool that is not in its manifest. */
export function toKnownCommand(tool: Tool): KnownCommand {
  return {
    id: kebabCase(tool.name),
    aliases: tool.aliases ?? [],
    summary: titleOf(tool),
    category: tool.category,
    isUtility: tool.isUtility === true,
    hidden: false,
    hiddenAliases: [],
    args: {},
    flags: {},
    load: async () => defineTool(tool),
  }
}
