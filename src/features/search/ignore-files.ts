// The ignore rules of fd and ripgrep, for the programs that stand in for them and know none.
import {existsSync, readFileSync, statSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import ignore, {type Ignore} from 'ignore'
import {expandHome, type Folders} from '../../base/folders.ts'
import {expandBraces} from '../../base/glob/glob.ts'
import {ancestry, asPrefix, entryAt} from '../../base/paths.ts'
import {absoluteIn, type Scope} from './scope.ts'

/** The rules of one file, as they apply to the entries of one folder. */
interface FolderRules {
  /** The folder that the rules are relative to, with a final slash. */
  prefix: string
  rules: Ignore
}

/** `ownFile` is the program's own ignore file, which outranks the others. */
export function ignoreTest(scope: Scope, ownFile: string, folders: Folders): (relative: string) => boolean {
  if (scope.ignored) return () => false
  const globalFile = globalIgnoreFile(folders)
  const rulesOf = memoize(readRules)
  const isRepository = memoize((folder) => existsSync(join(folder, '.git')))
  const rulesIn = memoize((folder) =>
    filesInForce(folder, ownFile, globalFile, isRepository).flatMap(({base, file}) => {
      const rules = rulesOf(file)
      return rules ? narrowToFolder(rules, base, folder) : []
    }),
  )
  const isIgnored = (path: string): boolean => {
    if (path === scope.folder) return false
    const folder = dirname(path)
    if (isFolderIgnored(folder)) return true
    // What matches a file also matches a folder of its name, so most entries need no look at the disk.
    const asFolder = verdictOn(`${path}/`, rulesIn(folder))
    if (asFolder === undefined) return false
    const asFile = verdictOn(path, rulesIn(folder))
    return (asFile === asFolder || entryAt(path)?.isDirectory() ? asFolder : asFile) === 'ignored'
  }
  const isFolderIgnored = memoize(isIgnored)
  return (relative) => isIgnored(absoluteIn(scope, relative))
}

/** The first file that says anything about the path decides. A folder's path ends in a slash. */
function verdictOn(path: string, inForce: FolderRules[]): 'ignored' | 'kept' | undefined {
  for (const {prefix, rules} of inForce) {
    const {ignored, unignored} = rules.test(path.slice(prefix.length))
    if (ignored) return 'ignored'
    if (unignored) return 'kept'
  }
  return undefined
}

/**
 * The library ignores all in a folder that the same file ignores. But a stronger file may have kept that folder, or the
 * walk may start in it, so each folder on the way is kept here.
 */
function narrowToFolder(rules: Ignore, base: string, folder: string): FolderRules {
  const prefix = asPrefix(base)
  const depth = asPrefix(folder).slice(prefix.length).split('/').length - 1
  const keepWay = Array.from({length: depth}, (_, level) => keepFoldersAt(`!/${'*/'.repeat(level + 1)}`))
  return {prefix, rules: newRules().add([rules, ...keepWay])}
}

const keepFoldersAt = memoize((line) => newRules().add(line))

const newRules = (): Ignore => ignore({ignoreCase: false})

/** Strongest first. Git's files count only inside a repository, and only up to its top. */
function filesInForce(
  folder: string,
  ownFile: string,
  globalFile: string,
  isRepository: (folder: string) => boolean,
): {base: string; file: string}[] {
  const folders = [...ancestry(folder)]
  const inRepository = folders.slice(0, folders.findIndex(isRepository) + 1)
  const top = inRepository.slice(-1)
  const from = (bases: string[], name: string) => bases.map((base) => ({base, file: resolve(base, name)}))
  return [
    ...from(folders, ownFile),
    ...from(folders, '.ignore'),
    ...from(inRepository, '.gitignore'),
    ...from(top, '.git/info/exclude'),
    ...from(top, globalFile),
  ]
}

function globalIgnoreFile({home, userConfig}: Folders): string {
  const config = readIfFile(join(home, '.gitconfig')) + readIfFile(join(userConfig, 'git/config'))
  const chosen = /^\s*excludesfile\s*=\s*"?(.+?)"?\s*$/im.exec(config)?.[1]
  return chosen === undefined ? join(userConfig, 'git/ignore') : expandHome(chosen, home)
}

/** Unlike git, fd and ripgrep read `*.{a,b}` as a choice. */
function readRules(file: string): Ignore | undefined {
  const text = readIfFile(file)
  if (text === '') return undefined
  return newRules().add(text.split('\n').flatMap(choicesOf).join('\n'))
}

function choicesOf(line: string): string[] {
  try {
    return line.includes(',') ? expandBraces(line) : [line]
  } catch {
    // A project's ignore file must not fail the call. With too many choices, the line is read as git reads it.
    return [line]
  }
}

function readIfFile(file: string): string {
  try {
    return statSync(file, {throwIfNoEntry: false})?.isFile() ? readFileSync(file, 'utf8') : ''
  } catch {
    return ''
  }
}

function memoize<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>()
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key))
    return known.get(key) as T
  }
}
