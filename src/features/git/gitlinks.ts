// Which submodules a repository has, and what git is set to ignore in each. The index calls a submodule a gitlink. It
// need not be in .gitmodules: `git add` makes one of any folder that holds a repository.
import {readdirSync, readFileSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {entryAt} from '../../base/paths.ts'
import {GITLINK} from './change.ts'
import type {Repository} from './repository.ts'

/** Each hides more than the one before. */
const IGNORE_LEVELS = ['none', 'untracked', 'dirty', 'all'] as const

export interface Gitlink {
  /** From the top of the work tree. */
  name: string
  ignore: (typeof IGNORE_LEVELS)[number]
}

/** Finds the submodules that are checked out, within the pathspecs. */
export async function findGitlinks(repository: Repository, pathspecs: string[]): Promise<Gitlink[]> {
  if (!mayHaveGitlinks(repository.layout.gitFolder)) return []
  const names = new Set<string>()
  for await (const record of repository.fields(['ls-files', '-z', '--stage', '--', ...pathspecs])) {
    if (record.startsWith(GITLINK)) names.add(record.slice(record.indexOf('\t') + 1))
  }
  const present = [...names].filter((name) => !repository.skipIfSecret(name) && mayBeCheckedOut(repository, name))
  if (present.length === 0) return []
  const ignoreOf = await readIgnoreSettings(repository)
  return present.map((name) => ({name, ignore: IGNORE_LEVELS.find((level) => level === ignoreOf(name)) ?? 'none'}))
}

/** The mode of a gitlink, as every version of the index stores it. */
const GITLINK_BYTES = Buffer.from([0, 0, 0xe0, 0])

/** Spares most repositories a run of git. The same bytes may also stand in the index by chance. */
function mayHaveGitlinks(gitFolder: string): boolean {
  try {
    return readdirSync(gitFolder)
      .filter((name) => name === 'index' || name.startsWith('sharedindex.'))
      .map((name) => join(gitFolder, name))
      .some((index) => !statSync(index).isFile() || readFileSync(index).includes(GITLINK_BYTES))
  } catch {
    return true
  }
}

/** Where that cannot be told, opening the submodule fails, and the answer says so. */
function mayBeCheckedOut(repository: Repository, name: string): boolean {
  if (name.includes('\ufffd')) return true
  const folder = repository.pathOf(name)
  try {
    return entryAt(folder)?.isDirectory() === true && entryAt(join(folder, '.git')) !== undefined
  } catch {
    return true
  }
}

/** As for git, the config comes before .gitmodules, and a submodule's own setting before the general one. */
async function readIgnoreSettings(repository: Repository): Promise<(name: string) => string | undefined> {
  const hasModulesFile = entryAt(repository.pathOf('.gitmodules'))?.isFile()
  const [config, modules] = await Promise.all([
    readSettings(repository, []),
    hasModulesFile ? readSettings(repository, ['--file', '.gitmodules', '--no-includes']) : new Map<string, string>(),
  ])
  const ignoreKeys = new Map<string, string>()
  for (const [key, value] of modules) if (key.endsWith('.path')) ignoreKeys.set(value, key.replace(/path$/, 'ignore'))
  return (name) => {
    const key = ignoreKeys.get(name) ?? ''
    return config.get(key) ?? modules.get(key) ?? config.get('diff.ignoresubmodules')
  }
}

async function readSettings(repository: Repository, source: string[]): Promise<Map<string, string>> {
  const keys = '^(submodule\\..*\\.(path|ignore)|diff\\.ignoresubmodules)$'
  const settings = new Map<string, string>()
  // Git fails where there is no such key, and on a .gitmodules with conflict markers. Nothing is ignored then.
  const fields = repository.fields(['config', '--null', ...source, '--get-regexp', keys], {succeeded: () => true})
  for await (const field of fields) {
    const [key = '', value = ''] = field.split(/\n(.*)/s)
    settings.set(key, value)
  }
  return settings
}
