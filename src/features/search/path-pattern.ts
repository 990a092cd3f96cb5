// What a model means by `config`, `*.org` or `src/**/*.ts`. The walking programs disagree, so it is decided here.
import picomatch from 'picomatch'
import {expandHome} from '../../base/folders.ts'
import {asPrefix, tryRealPath} from '../../base/paths.ts'

export interface PathPattern {
  /** The path is relative to the folder that is walked. */
  matches(relative: string): boolean
  /** ASCII text that every matching name holds, in some case, so that a program can sift first. May be empty. */
  clue: string
  /** It spells out a name that starts with a dot, so hidden files are wanted. */
  namesHidden: boolean
}

const HAS_WILDCARD = /[*?[{]/

export const BEYOND_ASCII = /[^\0-\x7f]/

/** A plain word is part of a name, and a glob is a whole name. With a slash, either is a path at any depth. */
export function namePattern(given: string, folder: string, home: string): PathPattern {
  const pattern = prepare(given, home).replace(/(?<=.)\/+$/, '')
  const isGlob = HAS_WILDCARD.test(pattern)
  const matchesAsText = pathMatcher(`${escapeGlob(pattern).replace(/[^/]*$/, (name) => `*${name}*`)}`, folder)
  const matchesAsGlob = isGlob ? pathMatcher(pattern, folder) : () => false
  // Brackets are also letters of real names, such as `[id].tsx`.
  const mayBeText = !/[*?]/.test(pattern)
  return {
    matches: (relative) => matchesAsGlob(relative) || (mayBeText && matchesAsText(relative)),
    clue: clueOf(pattern),
    namesHidden: namesHidden(pattern, folder),
  }
}

/** Globs between commas. One that starts with `!` excludes, and one that names a folder covers all in it. */
export function fileFilter(given: string, folder: string, home: string): PathPattern {
  const globs = (prepare(given, home).match(/(?:\{[^}]*\}|[^,])+/g) ?? []).map((glob) =>
    glob.trim().replace(/(?<=.)\/+$/, ''),
  )
  const wanted = globs.filter((glob) => glob !== '' && !glob.startsWith('!'))
  const unwanted = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1))
  const endsInWildcard = (glob: string): boolean => /[*?[{][^/]*$/.test(glob)
  const anyOf = (list: string[], coversFolder: (glob: string) => boolean): ((relative: string) => boolean) => {
    const all = list.flatMap((glob) => (coversFolder(glob) ? [glob, `${glob}/**`] : [glob]))
    const matchers = all.map((glob) => pathMatcher(glob, folder))
    return (relative) => matchers.some((matches) => matches(relative))
  }
  const isWanted = anyOf(wanted, (glob) => !endsInWildcard(glob))
  const isUnwanted = anyOf(unwanted, () => true)
  const [only = ''] = wanted.length === 1 ? wanted : []
  return {
    matches: (relative) => (wanted.length === 0 || isWanted(relative)) && !isUnwanted(relative),
    clue: endsInWildcard(only) ? clueOf(only) : '',
    namesHidden: wanted.some((glob) => namesHidden(glob, folder)),
  }
}

/** The folder that is walked has its links resolved, so the start of an absolute pattern must too. */
const prepare = (pattern: string, home: string): string =>
  expandHome(pattern, home)
    .replace(/^\/[^*?[{,]*\//, (start) => asPrefix(tryRealPath(start)))
    .normalize()

const escapeGlob = (text: string): string => text.replace(/[\\*?[\]{}]/g, '\\$&')

/** A path may start with the end of the folder's own: `src/*.ts` also fits a walk of `src`. */
function pathMatcher(glob: string, folder: string): (relative: string) => boolean {
  const prefix = asPrefix(folder).slice(1).normalize()
  if (glob.startsWith('./')) return compile(glob.slice(2) || '*', '')
  if (glob.startsWith('/')) return compile(glob.slice(1) || '*', prefix)
  const [firstName = '', ...deeper] = glob.split('/')
  if (deeper.length === 0) {
    const matchesName = compile(glob, '')
    return (relative) => matchesName(relative.slice(relative.lastIndexOf('/') + 1))
  }
  const startsAbove = `/${prefix}`.toLowerCase().includes(`/${firstName.toLowerCase()}/`)
  return compile(`**/${glob}`, startsAbove ? prefix : '')
}

function compile(glob: string, prefix: string): (relative: string) => boolean {
  const literalParentheses = glob.replace(/\\.|[()|+"]/g, (found) => (found.length === 1 ? `\\${found}` : found))
  const {source} = picomatch.makeRe(literalParentheses, {dot: true, noextglob: true, nonegate: true, posix: true})
  const regExp = new RegExp(source, 'is')
  return (relative) => regExp.test(prefix + (BEYOND_ASCII.test(relative) ? relative.normalize() : relative))
}

function clueOf(pattern: string): string {
  const name =
    pattern
      .replace(/\{.*\}|\[.*\]/s, (group) => (group.includes('/') ? '/' : '*'))
      .split('/')
      .at(-1) ?? ''
  const runs = name.match(/[\w .-]+/g) ?? []
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), '')
}

function namesHidden(pattern: string, folder: string): boolean {
  const below = pattern.startsWith(asPrefix(folder)) ? pattern.slice(asPrefix(folder).length) : pattern
  return /(^|\/)\.[^./]/.test(below)
}
