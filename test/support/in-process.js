// Runs a command of the source within the test's own process. A call carries its folder and its environment, so this is
// the same call as on the command line, less the start of a process and the printing.
import {Config} from '@oclif/core'
import {exitStatus} from '../../src/base/envelope.ts'
import {toJson} from '../../src/base/json.ts'
import {surroundingsOf} from '../../src/base/surroundings.ts'
import {textView} from '../../src/base/text-view.ts'
import {Catalogue, loadCommand, toKnownCommand} from '../../src/frontends/catalogue/catalogue.ts'

/** The class of each tool, by its file. */
export const TOOL_COMMANDS = import.meta.glob('../../src/commands/*.ts', {eager: true, import: 'default'})
const UTILITY_COMMANDS = import.meta.glob('../../src/frontends/cli/commands/*.ts', {eager: true, import: 'default'})

const builtIns = Object.values({...TOOL_COMMANDS, ...UTILITY_COMMANDS})
  .sort((a, b) => a.id.localeCompare(b.id, 'en'))
  .map((command) => ({...toKnownCommand(command.tool), load: async () => command}))

export const catalogue = new Catalogue(async () => builtIns)

/** Undefined for any name but that of a built-in tool or utility. */
export const builtInTool = (name) =>
  Object.values({...TOOL_COMMANDS, ...UTILITY_COMMANDS}).find(({tool}) => tool.name === name.replaceAll('-', '_'))?.tool

/** It lists no command, so it needs no build. */
const config = await Config.load({
  root: import.meta.dirname,
  pjson: {name: 'gtools', version: '0.0.0', oclif: {}},
  userPlugins: false,
  devPlugins: false,
})

/** Returns what the process would have left: its output and its exit status. */
export async function runInProcess([name, ...argv], {cwd, env}) {
  const result = {stderr: ''}
  const frontend = {
    caller: {surroundings: surroundingsOf(cwd, env), cancel: new AbortController().signal, toolbox: catalogue},
    async print(reply, format) {
      result.stdout = format === 'text' ? textView(reply) : `${toJson(reply.envelope)}\n`
      result.exitCode = exitStatus(reply.envelope)
    },
  }
  const runHook = async (event) => ({successes: event === 'frontend' ? [{result: frontend}] : [], failures: []})
  const Command = await loadCommand(await catalogue.findCommand(name))
  await new Command(argv, Object.assign(Object.create(config), {runHook}))._run()
  return result
}
