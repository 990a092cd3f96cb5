import {accessSync, constants, existsSync} from 'node:fs'
import {version} from '../../../../package.json'
import {toToolError} from '../../../base/errors.ts'
import type {Environment} from '../../../base/folders.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {suggest} from '../../../base/nearest.ts'
import {findProgram, installCommand, PROGRAM_NAMES, type Program} from '../../../base/process/programs.ts'
import {wholeText} from '../../../base/process/records.ts'
import {runProgram} from '../../../base/process/run.ts'
import {explainStateError} from '../../../base/state-folder.ts'
import {count, inline} from '../../../base/wording.ts'
import {isForOtherDesktop} from '../../../features/desktop/desktop.ts'
import {shellFolder} from '../../../features/shell/jobs/store.ts'
import {findOverlayObstacle} from '../../../features/shell/overlay/mount.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import type {Context} from '../../../pipeline/tool.ts'
import {namesTool} from '../../../services/access/rules.ts'
import {listConfigMistakes, withoutKeys} from '../../../services/config/config.ts'
import {isAvailable} from '../../catalogue/listing.ts'

const PURPOSES: Record<Program, string> = {
  git: 'the git tools',
  ripgrep: 'a faster and fuller search',
  fd: 'a faster find',
  find: 'finding without fd',
  cp: 'file attributes, and moves across file systems',
  emacs: 'Babel blocks, help and the byte compiler, while no Emacs runs',
  bubblewrap: 'the sandbox of the shell and of the byte compiler',
  grim: 'screenshots on Wayland, other than GNOME and KDE',
  slurp: 'choosing a region for grim',
  swaymsg: 'the active window on sway',
  hyprctl: 'the active window on Hyprland',
  spectacle: 'screenshots on KDE under Wayland',
  'xdg-desktop-portal': 'screenshots on GNOME under Wayland, and on KDE without spectacle',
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
  checksConfig: true,
  parameters: {},
  examples: [{title: 'Check the set-up', argv: ['--format', 'text']}],

  async run(_args, {boundary, config: values, bridge, env, folders, signal, toolbox, warn}) {
    const tools = await toolbox.listTools()
    const found = await Promise.all(
      PROGRAM_NAMES.map(async (name) => ({
        name,
        path: findProgram(name, env) ?? null,
        version: await versionOf(name, env, signal),
        install: installCommand(name),
        used_by: tools.filter(({needsOneOf}) => needsOneOf?.includes(name)).map((tool) => tool.name),
      })),
    )
    const unavailable = tools.filter((tool) => !isAvailable(tool, values, env)).map(({name}) => name)
    const names = tools.map(({name}) => name)
    for (const {tool: name} of Object.values(values.permissions ?? {}).flat()) {
      if (name === undefined || tools.some((tool) => namesTool(name, tool))) continue
      warn(`A permission rule names ${inline(name)}, which is no tool. ${suggest(name, names, 'It has no effect.')}`)
    }
    const mistakes = (await listConfigMistakes(folders)).map(({message, hint}) => ({message, hint}))
    const file = folders.configFile
    const config = {file, exists: existsSync(file), values: withoutKeys(values), mistakes}
    for (const root of boundary.roots) if (!existsSync(root)) warn(`The root ${inline(root)} does not exist.`)
    const stateProblem = findStateProblem(folders.state)
    if (stateProblem) warn(`${stateProblem}. No file can be changed until that is mended.`)

    const bridgeAnswers = await bridge.callEmacs('buffers', {unsaved: true}).then(Boolean, () => false)

    const overlays =
      stateProblem || !findProgram('bubblewrap', env) ? undefined : await checkOverlays({env, folders, signal})

    const lines = [
      ...found.map(({name, path, version, install}) => {
        if (isForOtherDesktop(name, env)) return `${name}: not used on this desktop`
        if (path === null) return `${name}: missing (for ${PURPOSES[name]}); to install: ${install}`
        return `${name}: ${path} ${version ?? ''}`.trim()
      }),
      ...(overlays ? [`shell overlays: ${overlays.verdict}`] : []),
      `Emacs bridge: ${bridgeAnswers ? 'answers' : 'none answers; to turn it on: M-x gtools-bridge-mode'}`,
      `unavailable tools: ${unavailable.join(', ') || 'none'}`,
      `roots: ${boundary.roots.map(inline).join(', ') || 'none'}`,
      `config: ${inline(file)} ${describeConfig(config)}`,
      ...mistakes.map(({message, hint}) => `  ${message}. ${hint}`),
      `extensions: ${inline(folders.extensions)}`,
      `state: ${inline(folders.state)}`,
    ]
    const verdict =
      mistakes.length > 0
        ? `no tool runs, as the config has ${count(mistakes.length, 'mistake')}`
        : `${tools.length - unavailable.length} of ${count(tools.length, 'tool')} available`
    return {
      summary: `gtools ${version} on Node ${process.versions.node}: ${verdict}`,
      data: {
        version,
        node: process.versions.node,
        programs: found,
        bridge: bridgeAnswers,
        overlays: overlays?.work ?? false,
        unavailable_tools: unavailable,
        roots: boundary.roots,
        config,
        state: folders.state,
      },
      content: lines.join('\n'),
    }
  },
})

async function checkOverlays(
  context: Pick<Context, 'env' | 'folders' | 'signal'>,
): Promise<{work: boolean; verdict: string}> {
  const obstacle = await findOverlayObstacle(undefined, shellFolder(context.folders), context)
  if (obstacle === undefined) return {work: true, verdict: 'work'}
  const consequence = 'The project is read-only in the shell, and what a writable command changes cannot be undone'
  return {work: false, verdict: `none, as ${obstacle}. ${consequence}`}
}

function describeConfig({exists, values, mistakes}: {exists: boolean; values: object; mistakes: unknown[]}): string {
  if (mistakes.length > 0) return '(broken; the lines above are for the defaults)'
  return exists ? JSON.stringify(values) : '(not there; the defaults hold)'
}

function findStateProblem(folder: string): string | undefined {
  try {
    makePrivateFolder(folder)
    accessSync(folder, constants.W_OK)
    return undefined
  } catch (error) {
    return toToolError(explainStateError(error, folder)).message
  }
}

async function versionOf(program: Program, env: Environment, signal: AbortSignal): Promise<string | null> {
  // The others only know about the desktop, and some would open a window on it.
  if (!['git', 'ripgrep', 'fd', 'find', 'emacs'].includes(program)) return null
  const text = await wholeText(runProgram({program, args: ['--version'], cwd: '/', env, signal})).catch(() => '')
  return /\d+(\.\d+)+/.exec(text)?.[0] ?? null
}
