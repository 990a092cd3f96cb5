import {existsSync} from 'node:fs'
import {version} from '../../../package.json'
import {defineTool} from '../../core/command/tool-command.ts'
import {suggest} from '../../core/nearest.ts'
import {namesTool} from '../../core/permissions/rules.ts'
import {installCommand, locate, type Program, programs} from '../../core/process/programs.ts'
import {wholeText} from '../../core/process/records.ts'
import {run} from '../../core/process/run.ts'
import {loadConfig} from '../../core/settings/config.ts'
import {configFile, stateFolder} from '../../core/settings/folders.ts'
import {count, inline} from '../../core/wording.ts'
import {isAvailable} from '../catalogue.ts'
import {loadTools} from '../registry.ts'

export default defineTool({
  name: 'doctor',
  description:
    'Check the set-up. It shows which programs were found, which tools that leaves unavailable, how to install ' +
    'what is missing, and the roots and the config in force.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {},
  examples: [{title: 'Check the set-up', argv: ['--format', 'text']}],

  async run(_args, {boundary, signal, warn}) {
    const tools = (await loadTools()).map(({tool}) => tool)
    const found = await Promise.all(
      programs.map(async (name) => ({
        name,
        path: locate(name) ?? null,
        version: await versionOf(name, signal),
        install: installCommand(name),
        used_by: tools.filter(({needsOneOf}) => needsOneOf?.includes(name)).map((tool) => tool.name),
      })),
    )
    const unavailable = tools.filter((tool) => !isAvailable(tool)).map(({name}) => name)
    const config = {file: configFile(), exists: existsSync(configFile()), values: await loadConfig()}
    for (const {tool: name} of Object.values(config.values.permissions ?? {}).flat()) {
      if (name === undefined || tools.some((tool) => namesTool(name, tool))) continue
      warn(
        `A permission rule names ${inline(name)}, which is no tool. ${suggest(
          name,
          tools.map((tool) => tool.name),
          'It has no effect.',
        )}`,
      )
    }
    for (const root of boundary.roots) if (!existsSync(root)) warn(`The root ${inline(root)} does not exist.`)

    const lines = [
      ...found.map(({name, path, version, install, used_by}) =>
        path === null
          ? `${name}: missing (used by ${used_by.join(', ') || 'some changes'}); to install: ${install}`
          : `${name}: ${path} ${version ?? ''}`.trim(),
      ),
      `unavailable tools: ${unavailable.join(', ') || 'none'}`,
      `roots: ${boundary.roots.map(inline).join(', ') || 'none'}`,
      `config: ${inline(config.file)} ${config.exists ? JSON.stringify(config.values) : '(not there; the defaults hold)'}`,
      `state: ${inline(stateFolder())}`,
    ]
    return {
      summary: `gtools ${version} on Node ${process.versions.node}: ${tools.length - unavailable.length} of ${count(tools.length, 'tool')} available`,
      data: {
        version,
        node: process.versions.node,
        programs: found,
        unavailable_tools: unavailable,
        roots: boundary.roots,
        config,
        state: stateFolder(),
      },
      content: lines.join('\n'),
    }
  },
})

async function versionOf(program: Program, signal: AbortSignal): Promise<string | null> {
  const text = await wholeText(run({program, args: ['--version'], cwd: '/', signal})).catch(() => '')
  return /\d+(\.\d+)+/.exec(text)?.[0] ?? null
}
