// The places that belong to the user and to gtools, as an environment names them.
import {existsSync, lstatSync} from 'node:fs'
import {userInfo} from 'node:os'
import {isAbsolute, join} from 'node:path'

export type Environment = Readonly<Record<string, string | undefined>>

export interface Folders {
  home: string
  userConfig: string
  userData: string
  temporary: string
  /** The one in force. It is the usual one, unless the caller has named another. */
  configFile: string
  usualConfigFile: string
  extensions: string
  /** All that gtools keeps lies below this. */
  state: string
  journal: string
  /** Exists while a change is under way, and after one was interrupted. */
  pendingChange: string
  /** Held by the one process that may change files. */
  changeLock: string
}

export function foldersOf(env: Environment): Folders {
  const home = env.HOME || userInfo().homedir
  // The XDG specification has a relative value ignored, which also keeps a project from supplying the config.
  const xdgFolder = (value: string | undefined, belowHome: string): string =>
    value && isAbsolute(value) ? value : join(home, belowHome)
  const userConfig = xdgFolder(env.XDG_CONFIG_HOME, '.config')
  const configFile = join(userConfig, 'gtools/config.json')
  const state = join(xdgFolder(env.XDG_STATE_HOME, '.local/state'), 'gtools')
  return {
    home,
    userConfig,
    userData: xdgFolder(env.XDG_DATA_HOME, '.local/share'),
    temporary: env.TMPDIR || env.TMP || env.TEMP || '/tmp',
    configFile,
    usualConfigFile: configFile,
    extensions: join(userConfig, 'gtools/extensions'),
    state,
    journal: join(state, 'journal'),
    pendingChange: join(state, 'journal/pending'),
    changeLock: join(state, 'lock'),
  }
}

export const expandHome = (path: string, home: string): string =>
  path === '~' || path.startsWith('~/') ? join(home, path.slice(1)) : path

/** Where sockets may lie, the preferred first. Whoever made one may have had another environment. */
export function socketFolders(env: Environment): string[] {
  const ifUsable = (folder: string | undefined): string | undefined =>
    folder && isAbsolute(folder) && existsSync(folder) ? folder : undefined
  const runtime = ifUsable(env.XDG_RUNTIME_DIR)
  const temporary = ifUsable(env.TMPDIR)
  return [...(runtime ? [join(runtime, 'gtools')] : []), join(temporary ?? '/tmp', `gtools-${process.getuid?.()}`)]
}

/** Where a login has its sockets. Many programs start gtools without the variable that names this folder. */
export const usualSocketFolder = (): string => `/run/user/${process.getuid?.()}/gtools`

/** In a shared place, somebody else could have made the folder first. */
export function isPrivateFolder(folder: string): boolean {
  const entry = existsSync(folder) ? lstatSync(folder) : undefined
  return entry?.isDirectory() === true && entry.uid === process.getuid?.() && (entry.mode & 0o077) === 0
}
