import {accessSync, constants, existsSync, statSync} from 'node:fs'
import {delimiter, isAbsolute, join} from 'node:path'
import {ToolError} from '../errors.ts'
import type {Environment} from '../folders.ts'

const PROGRAMS = {
  git: {executables: ['git'], apt: 'git'},
  ripgrep: {executables: ['rg'], apt: 'ripgrep'},
  // Debian's name comes first: there, `fd` may be another program.
  fd: {executables: ['fdfind', 'fd'], apt: 'fd-find', brew: 'fd'},
  find: {executables: ['find'], apt: 'findutils'},
  cp: {executables: ['cp'], apt: 'coreutils'},
  emacs: {executables: ['emacs'], apt: 'emacs'},
  bubblewrap: {executables: ['bwrap'], apt: 'bubblewrap'},
  grim: {executables: ['grim'], apt: 'grim'},
  slurp: {executables: ['slurp'], apt: 'slurp'},
  swaymsg: {executables: ['swaymsg'], apt: 'sway'},
  hyprctl: {executables: ['hyprctl'], apt: 'hyprland'},
  spectacle: {executables: ['spectacle'], apt: 'kde-spectacle'},
  'xdg-desktop-portal': {busName: 'org.freedesktop.portal.Desktop', apt: 'xdg-desktop-portal'},
  maim: {executables: ['maim'], apt: 'maim'},
  xdotool: {executables: ['xdotool'], apt: 'xdotool'},
}

export type Program = keyof typeof PROGRAMS

export const PROGRAM_NAMES = Object.keys(PROGRAMS) as Program[]

export function findProgram(program: Program, env: Environment): string | undefined {
  const entry = PROGRAMS[program]
  return 'busName' in entry ? findBusService(entry.busName, env) : findOnPath(entry.executables, env.PATH)
}

/** A program that the session bus starts is on no PATH. The file that tells the bus of it stands for it. */
function findBusService(name: string, env: Environment): string | undefined {
  return (env.XDG_DATA_DIRS || '/usr/local/share:/usr/share')
    .split(delimiter)
    .map((folder) => join(folder, 'dbus-1/services', `${name}.service`))
    .find((file) => isAbsolute(file) && existsSync(file))
}

/** A relative entry of PATH is passed over: it would run a program out of the project being read. */
export function findOnPath(
  names: string[],
  searchPath = '',
  accepts = (_path: string): boolean => true,
): string | undefined {
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder))
  return folders
    .flatMap((folder) => names.map((name) => (isAbsolute(name) ? name : join(folder, name))))
    .find((path) => isExecutable(path) && accepts(path))
}

export function installCommand(program: Program): string {
  const {apt, brew = apt}: {apt: string; brew?: string} = PROGRAMS[program]
  return process.platform === 'darwin' ? `brew install ${brew}` : `sudo apt install ${apt}`
}

export const missingProgram = (program: Program, purpose = 'This tool'): ToolError =>
  new ToolError(
    'missing_dependency',
    `${purpose} needs ${program}, which is not on PATH`,
    `Ask the user to install it: ${installCommand(program)}`,
    {program},
  )

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, {throwIfNoEntry: false})?.isFile()) return false
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}
