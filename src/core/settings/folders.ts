import {existsSync, lstatSync} from 'node:fs'
import {homedir} from 'node:os'
import {dirname, isAbsolute, join} from 'node:path'

export const homeFolder = (): string => homedir()

export const expandHome = (path: string): string =>
  path === '~' || path.startsWith('~/') ? join(homeFolder(), path.slice(1)) : path

/** The XDG specification has a relative value ignored, which also keeps a project from supplying the config. */
function xdgFolder(variable: string, belowHome: string): string {
  const value = process.env[variable]
  return value && isAbsolute(value) ? value : join(homeFolder(), belowHome)
}

export const userConfigFolder = (): string => xdgFolder('XDG_CONFIG_HOME', '.config')

export const configFile = (): string => join(userConfigFolder(), 'gtools', 'config.json')

export const extensionFolder = (): string => join(dirname(configFile()), 'extensions')

export const stateFolder = (): string => join(xdgFolder('XDG_STATE_HOME', '.local/state'), 'gtools')

export const journalFolder = (): string => join(stateFolder(), 'journal')

/** Exists while a change is under way, and after one was interrupted. */
export const pendingFolder = (): string => join(journalFolder(), 'pending')

export const userDataFolder = (): string => xdgFolder('XDG_DATA_HOME', '.local/share')

/** The built code lies one level below it. */
export const installationFolder = (): string => dirname(__dirname)

/** Where sockets may lie, the preferred first. Whoever made one may have had another environment. */
export function socketFolders(): string[] {
  const [runtime, temporary] = [process.env.XDG_RUNTIME_DIR, process.env.TMPDIR].map((folder) =>
    folder && isAbsolute(folder) && existsSync(folder) ? folder : undefined,
  )
  return [...(runtime ? [join(runtime, 'gtools')] : []), join(temporary ?? '/tmp', `gtools-${process.getuid?.()}`)]
}

/** In a shared place, somebody else could have made the folder first. */
export function isPrivateFolder(folder: string): boolean {
  const entry = lstatSync(folder, {throwIfNoEntry: false})
  return entry?.isDirectory() === true && entry.uid === process.getuid?.() && (entry.mode & 0o077) === 0
}
