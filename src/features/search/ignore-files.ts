// The ignore rules of fd and ripgrep, for the programs that stand in for them and know none.
import {existsSync, readFileSync, statSync} from 'node:fs'
import {basename, dirname, join, resolve} from 'node:path'
import ignore, {type Ignore} from 'ignore'
import type {Warn} from '../../base/answer.ts'
import {expandHome, type Folders} from '../../base/folders.ts'
import {hasTooManyBraces, pathGlobSource, tryExpandBraces} from '../../base/glob/glob.ts'
import {ancestry, asPrefix, entryAt} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {absoluteIn, type Scope} from './scope.ts'

/** The library tries every way to share a path among the `**` of a line, which with more of them may never end. */
const MAX_GLOBSTARS = 2

/** Of all that the braces of one file stand for. */
const MAX_CHOICES_LENGTH = 100_000

/** Of one file. Each line is compiled and tried on each path, which nothing can interrupt. */
const MAX_RULES = {lines: 10_000, length: 500_000, lineLength: 4096}

/** A line with too many `**` for the library. */
interface DeepRule {
  fits: RegExp
  keeps: boolean
}

/** Some lines of one file. */
type Rules = Ignore | DeepRule

/** Those lines, as they apply to the entries of one folder. */
interface FolderRules {
  /** The folder that the rules are relative to, with a final slash. */
  prefix: string
  rules: Rules
}

/** `ownFile` is the program's own ignore file, which outranks the others. */
export function createIgnoreTest(
  scope: Scope,
  ownFile: string,
  folders: Folders,
  warn: Warn = () => {},
): (relative: string) => boolean {
  if (scope.ignored) return () => false
  const globalFile = globalIgnoreFile(folders)
  const rulesOf = memoize((file) => rulesFrom(readLines(file, warn)))
  const isRepository = memoize((folder) => existsSync(join(folder, '.git')))
  const rulesIn = memoize((folder) =>
    filesInForce(folder, ownFile, globalFile, isRepository).flatMap(({base, file}) =>
      rulesOf(file).map((rules) => narrowToFolder(rules, base, folder)),
    ),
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
    const relative = path.slice(prefix.length)
    if ('fits' in rules) {
      if (rules.fits.test(relative)) return rules.keeps ? 'kept' : 'ignored'
      continue
    }
    const {ignored, unignored} = rules.test(relative)
    if (ignored) return 'ignored'
    if (unignored) return 'kept'
  }
  return undefined
}

/**
 * The library ignores all in a folder that the same file ignores. But a stronger file may have kept that folder, or the
 * walk may start in it, so each folder on the way is kept here.
 */
function narrowToFolder(rules: Rules, base: string, folder: string): FolderRules {
  const prefix = asPrefix(base)
  if ('fits' in rules) return {prefix, rules}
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

/** Of a file that is too long, the last lines, since they outrank the others. */
function readLines(file: string, warn: Warn): string[] {
  const text = readIfFile(file)
  if (text === '') return []
  const isCut = text.length > MAX_RULES.length
  const all = text
    .slice(-MAX_RULES.length)
    .split('\n')
    .slice(isCut ? 1 : 0)
  const lines = all.slice(-MAX_RULES.lines).filter(({length}) => length <= MAX_RULES.lineLength)
  if (isCut || lines.length < all.length)
    warn(
      `An ignore file, ${inline(basename(file))}, is too long to apply in full, so some ignored files may be included.`,
    )
  return lines
}

/** Strongest first, so from the end of the file. */
function rulesFrom(lines: string[]): Rules[] {
  const groups: (string[] | DeepRule)[] = []
  for (const line of withChoicesExpanded(lines)) {
    const last = groups.at(-1)
    if (isDeep(line)) groups.push(deepRule(line))
    else if (Array.isArray(last)) last.push(line)
    else groups.push([line])
  }
  return groups.map((group) => (Array.isArray(group) ? newRules().add(group.join('\n')) : group)).reverse()
}

const isDeep = (line: string): boolean =>
  !line.startsWith('#') && line.split('/').filter((name) => /^\*{2,}$/.test(name)).length > MAX_GLOBSTARS

function deepRule(line: string): DeepRule {
  const pattern = line.replace(/^!?\/?|(?<![\\ ]) *\r?$/g, '')
  // Here a final `**` is what lies in a folder, and not the folder itself.
  const glob = pattern.replace(/\/$/, '').replace(/\/\*{2,}$/, '/**/*')
  const ending = pattern.endsWith('/') ? '/' : '/?'
  return {fits: new RegExp(`^${pathGlobSource(glob)}${ending}$`, 's'), keeps: line.startsWith('!')}
}

/**
 * Unlike git, fd and ripgrep read `*.{a,b}` as a choice. A project's ignore file must neither fail the call nor hold it
 * up, so once there are too many choices, lines are read as git reads them.
 */
function withChoicesExpanded(lines: string[]): string[] {
  let room = MAX_CHOICES_LENGTH
  return lines.flatMap((line) => {
    if (room <= 0 || !line.includes(',') || !line.includes('{') || hasTooManyBraces(line)) return line
    const choices = tryExpandBraces(line)
    room -= choices?.join('').length ?? MAX_CHOICES_LENGTH / 10
    return choices && room > 0 ? choices : line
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
