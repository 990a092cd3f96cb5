// The ignore rules of fd and ripgrep, for the programs that stand in for them and know none.
import {existsSync, readFileSync, statSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import picomatch from 'picomatch'
import type {Folders} from '../../base/folders.ts'
import {expandHome} from '../../base/folders.ts'
import {ancestry, asPrefix, entryAt} from '../../base/paths.ts'
import {absoluteIn, type Scope} from './scope.ts'

interface IgnoreRule {
  /** The folder that the pattern is relative to, with a final slash. */
  prefix: string
  regExp: RegExp
  onlyFolders: boolean
  ignores: boolean
}

/** `ownFile` is the program's own ignore file, which outranks the others. */
export function ignoreTest(scope: Scope, ownFile: string, folders: Folders): (relative: string) => boolean {
  if (scope.ignored) return () => false
  const rulesOf = memoize((base) => memoize((file) => parseRules(base, file)))
  const globalFile = globalIgnoreFile(folders)
  const rulesIn = memoize((folder) => rulesInForce(folder, ownFile, globalFile, (base, file) => rulesOf(base)(file)))
  const isIgnored = (path: string): boolean => {
    if (path === scope.folder) return false
    if (isFolderIgnored(dirname(path))) return true
    const applies = ({prefix, regExp, onlyFolders}: IgnoreRule): boolean =>
      regExp.test(path.slice(prefix.length)) && (!onlyFolders || entryAt(path)?.isDirectory() === true)
    return rulesIn(dirname(path)).find(applies)?.ignores ?? false
  }
  const isFolderIgnored = memoize(isIgnored)
  return (relative) => isIgnored(absoluteIn(scope, relative))
}

/** Strongest first. Git's files count only inside a repository, and only up to its top. */
function rulesInForce(
  folder: string,
  ownFile: string,
  globalFile: string,
  read: (base: string, file: string) => IgnoreRule[],
): IgnoreRule[] {
  const folders = [...ancestry(folder)]
  const inRepository = folders.slice(0, folders.findIndex((above) => existsSync(join(above, '.git'))) + 1)
  const top = inRepository.slice(-1)
  const from = (bases: string[], file: string): IgnoreRule[] => bases.flatMap((base) => read(base, resolve(base, file)))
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

/** The last line of a file is its strongest. */
function parseRules(base: string, file: string): IgnoreRule[] {
  const lines = readIfFile(file)
    .split('\n')
    .map((line) => line.replace(/(?<!\\)\s+$/, ''))
  return lines.reverse().flatMap((line) => {
    const [, negation, pattern, slash] = /^(!?)(.*?)(\/?)$/.exec(line) ?? []
    if (!pattern || line.startsWith('#')) return []
    const anchored = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`
    const glob = anchored.replace(/\/\*\*$/, '/**/*').replace(/(?<!\\)[()|+"]/g, '\\$&')
    const regExp = picomatch.makeRe(glob || '/', {dot: true, noextglob: true, nonegate: true, posix: true})
    return {prefix: asPrefix(base), regExp, onlyFolders: slash === '/', ignores: negation === ''}
  })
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
