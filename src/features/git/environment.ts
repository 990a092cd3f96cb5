// A repository's config can name programs, and plain reads run them. All that prevents this is here.
import {devNull} from 'node:os'
import type {Environment} from '../../base/folders.ts'

export type Setting = [key: string, value: string]

const SETTINGS: Setting[] = [
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', devNull],
  // Otherwise diff rewrites the index, even without optional locks.
  ['diff.autoRefreshIndex', 'false'],
  ['diff.orderFile', devNull],
  ['core.quotePath', 'false'],
  ['diff.suppressBlankEmpty', 'false'],
  ['i18n.logOutputEncoding', 'UTF-8'],
  ['log.showSignature', 'false'],
  ['log.follow', 'false'],
  ['log.showRoot', 'true'],
]

/** For every command that compares content. Git must enter no submodule, whose own config it would obey there. */
export const DIFF_FLAGS = [
  ...['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty', '--submodule=short'],
  ...['--no-color', '--no-relative', '--find-renames'],
]

/** These say where the user's git and its config are. Any other would redirect git, or change its output. */
const KEPT_VARIABLES = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/

export function gitEnvironment(env: Environment, extraSettings: Setting[] = []): Environment {
  const inherited = Object.entries(env).filter(([name]) => !name.startsWith('GIT_') || KEPT_VARIABLES.test(name))
  // Unlike `-c`, variables can carry a key that holds `=`, as the name of a filter may.
  const settings = [...SETTINGS, ...extraSettings]
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ])
  return {
    ...Object.fromEntries([...inherited, ...variables]),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
    // Messages in English, and case folding beyond ASCII.
    LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    LANGUAGE: 'en',
  }
}

/** Switches off the filter drivers with these names. */
export const withoutFilters = (drivers: string[]): Setting[] =>
  drivers.flatMap((driver): Setting[] => [
    [`filter.${driver}.clean`, ''],
    [`filter.${driver}.process`, ''],
    [`filter.${driver}.required`, 'false'],
  ])
