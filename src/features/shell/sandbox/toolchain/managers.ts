// Where version managers and package managers keep what they have installed. Their folders also hold credentials and
// histories, so only the parts named here are shown.
import {basename, delimiter, dirname, isAbsolute, join} from 'node:path'
import type {Environment, Folders} from '../../../../base/folders.ts'
import {ancestry, tryRealPath} from '../../../../base/paths.ts'
import {tryToReadStart} from './file-start.ts'

export interface ManagedPlaces {
  installed: string[]
  downloaded: string[]
  /** Files that choose a version or a mirror. */
  settings: string[]
  /** Folders of environments, of which only those are shown that something leads to. */
  stores: string[]
}

/** A manager looks for these in each folder above the one in which it runs. */
const VERSION_FILES = [
  ...['.python-version', '.node-version', '.nvmrc', '.ruby-version', '.tool-versions'],
  ...['rust-toolchain', 'rust-toolchain.toml', 'mise.toml', '.mise.toml'],
]

/** Of the managers that put shims on PATH. */
const SHIMMED_PARTS = [
  ...['bin', 'libexec', 'shims', 'plugins', 'versions', 'version', 'installs', 'migrations'],
  ...['pyenv.d', 'rbenv.d', 'nodenv.d'],
]

const CONDA_FOLDERS = ['miniconda3', 'anaconda3', 'miniforge3', 'mambaforge', 'micromamba', '.conda/envs']

const MAX_LIST_BYTES = 65_536

export function listManagedPlaces(project: string, env: Environment, folders: Folders): ManagedPlaces {
  const {home, userData, userConfig} = folders
  const place = (variable: string, ...usual: string[]): string => {
    const value = env[variable]
    return value && isAbsolute(value) ? value : join(...usual)
  }
  const partsOf = (folder: string, ...parts: string[]): string[] => parts.map((part) => join(folder, part))
  // Emacs and MCP clients often have the user's PATH, but not the variable that names a manager's folder.
  const aboveShims = (env.PATH ?? '')
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && basename(entry) === 'shims')
    .map((entry) => dirname(entry))
  const shimmed = [
    ...['pyenv', 'rbenv', 'nodenv'].map((name) => place(`${name.toUpperCase()}_ROOT`, home, `.${name}`)),
    place('ASDF_DATA_DIR', home, '.asdf'),
    place('MISE_DATA_DIR', userData, 'mise'),
    ...aboveShims.filter((folder) => tryRealPath(folder) !== tryRealPath(home)),
  ]
  const cargo = place('CARGO_HOME', home, '.cargo')
  const rustup = place('RUSTUP_HOME', home, '.rustup')
  const goPath = place('GOPATH', home, 'go').split(':')[0] ?? ''
  const cache = place('XDG_CACHE_HOME', home, '.cache')
  return {
    installed: [
      ...[...new Set(shimmed)].flatMap((folder) => partsOf(folder, ...SHIMMED_PARTS)),
      ...partsOf(place('NVM_DIR', home, '.nvm'), 'versions', 'alias', 'nvm.sh', 'nvm-exec'),
      ...partsOf(place('VOLTA_HOME', home, '.volta'), 'tools', 'layout.v4'),
      ...partsOf(place('PNPM_HOME', userData, 'pnpm'), 'global', 'nodejs', '.tools'),
      ...partsOf(place('ASDF_DIR', home, '.asdf'), 'bin', 'lib', 'defaults', 'version.txt'),
      place('UV_PYTHON_INSTALL_DIR', userData, 'uv/python'),
      place('UV_TOOL_DIR', userData, 'uv/tools'),
    ],
    downloaded: [
      ...partsOf(cargo, 'registry', 'git'),
      join(rustup, 'toolchains'),
      place('GOMODCACHE', goPath, 'pkg/mod'),
      corepackFolder(env, home),
    ],
    settings: [
      ...[...new Set([...ancestry(project), home])].flatMap((folder) => partsOf(folder, ...VERSION_FILES)),
      ...partsOf(cargo, 'config.toml', 'config'),
      join(rustup, 'settings.toml'),
      place('ASDF_CONFIG_FILE', home, '.asdfrc'),
      place('MISE_GLOBAL_CONFIG_FILE', place('MISE_CONFIG_DIR', userConfig, 'mise'), 'config.toml'),
      join(userConfig, 'uv/.python-version'),
    ],
    stores: [
      place('WORKON_HOME', home, '.virtualenvs'),
      join(userData, 'virtualenvs'),
      join(cache, 'pypoetry/virtualenvs'),
      join(place('PIPX_HOME', userData, 'pipx'), 'venvs'),
      join(home, '.local/pipx/venvs'),
      ...partsOf(home, ...CONDA_FOLDERS),
      place('MAMBA_ROOT_PREFIX', userData, 'mamba'),
    ],
  }
}

/** It has the `pnpm` and `yarn` that Node's own links stand for. */
export const corepackFolder = (env: Environment, home: string): string =>
  env.COREPACK_HOME || join(env.XDG_CACHE_HOME || join(home, '.cache'), 'node/corepack')

/** conda notes each environment that it makes. */
export const listCondaEnvironments = ({home}: Folders): string[] =>
  tryToReadStart(tryRealPath(join(home, '.conda/environments.txt')), MAX_LIST_BYTES)
    .split(/\r?\n/)
    .filter(isAbsolute)
