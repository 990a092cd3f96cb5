import {existsSync} from 'node:fs'
import {version} from '../../../package.json'
import {isAvailable} from '../../catalogue/catalogue.ts'
import {loadTools} from '../../catalogue/registry.ts'
import {defineTool} from '../../core/command/tool-command.ts'
import {suggest} from '../../core/nearest.ts'
import {namesTool} from '../../core/permissions/rules.ts'
import {installCommand, locate, type Program, programs} from '../../core/process/programs.ts'
import {wholeText} from '../../core/process/records.ts'
import {run} from '../../core/process/run.ts'
import {withoutKeys} from '../../core/settings/config.ts'
import {configFile, stateFolder} from '../../core/settings/folders.ts'
import {count, inline} from '../../core/wording.ts'

const PURPOSES: Record<Program, string> = {
  git: 'the git tools',
  ripgrep: 'a faster and fuller search',
  fd: 'a faster find',
  find: 'finding without fd',
  cp: 'file attributes, and moves across file systems',
  emacs: 'Babel blocks and help, while no Emacs runs',
  bubblewrap: 'the sandbox of the shell',
  grim: 'screenshots on Wayland',
  slurp: 'choosing a region on Wayland',
  swaymsg: 'the active window on sway',
  hyprctl: 'the active window on Hyprland',
  maim: 'screenshots on X11',
  xdotool: 'the active window on X11',
}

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

  async run(_args, {boundary, config: values, emacs, signal, warn}) {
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
    const unavailable = tools.filter((tool) => !isAvailable(tool, values)).map(({name}) => name)
    const names = tools.map(({name}) => name)
    for (const {tool: name} of Object.values(values.permissions ?? {}).flat()) {
      if (name === undefined || tools.some((tool) => namesTool(name, tool))) continue
      warn(`A permission rule names ${inline(name)}, which is no tool. ${suggest(name, names, 'It has no effect.')}`)
    }
    const config = {file: configFile(), exists: existsSync(configFile()), values: withoutKeys(values)}
    for (const root of boundary.roots) if (!existsSync(root)) warn(`The root ${inline(root)} does not exist.`)

    const bridge = await emacs.ask('buffers', {unsaved: true}).then(Boolean, () => false)

    const lines = [
      ...found.map(({name, path, version, install}) =>
        path === null
          ? `${name}: missing (for ${PURPOSES[name]}); to install: ${install}`
          : `${name}: ${path} ${version ?? ''}`.trim(),
      ),
      `Emacs bridge: ${bridge ? 'answers' : 'none answers; to turn it on: M-x gtools-bridge-mode'}`,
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
        bridge,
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
  // The others only know about the desktop, and some would open a window on it.
  if (!['git', 'ripgrep', 'fd', 'find', 'emacs'].includes(program)) return null
  const text = await wholeText(run({program, args: ['--version'], cwd: '/', signal})).catch(() => '')
  return /\d+(\.\d+)+/.exec(text)?.[0] ?? null
}
