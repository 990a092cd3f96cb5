// What a model means by `config`, `*.org` or `src/**/*.ts`. The walking programs disagree, so it is decided here.
import {join} from 'node:path'
import {escapeGlob, expandBraces, globRegExp, refuseIfTooComplex, splitGlobs} from '../../base/glob/glob.ts'
import {asPrefix, tryRealPath} from '../../base/paths.ts'
import {BEYOND_ASCII} from '../../base/unicode.ts'
import {longestOf} from '../../base/wording.ts'

export interface PathPattern {
  /** The path is relative to the folder that is walked. */
  matches(relative: string): boolean
  /** ASCII text that every matching name holds, in some case, so that a program can sift first. May be empty. */
  clue: string
  /** It spells out a name that starts with a dot, so hidden files are wanted. */
  namesHidden: boolean
}

const HAS_WILDCARD = /[*?[{]/

/** A plain word is part of a name, and a glob is a whole name. With a slash, either is a path at any depth. */
export function namePattern(given: string, folder: string, home: string): PathPattern {
  refuseIfTooComplex([given])
  const {text, glob} = resolveStart(given, home)
  const asPartOfName = escapeGlob(text).replace(/[^/]*$/, (name) => `*${name}*`)
  const matchesAsText = pathMatcher(asPartOfName, folder)
  const matchesAsGlob = HAS_WILDCARD.test(given) ? pathMatcher(glob, folder) : () => false
  // Brackets are also letters of real names, such as `[id].tsx`.
  const mayBeText = !/[*?]/.test(given)
  return {
    matches: (relative) => matchesAsGlob(relative) || (mayBeText && matchesAsText(relative)),
    clue: clueOf(text),
    namesHidden: namesHidden(glob, folder),
  }
}

/** Globs between commas. One that starts with `!` excludes, and one that names a folder covers all in it. */
export function fileFilter(given: string, folder: string, home: string): PathPattern {
  const globs = splitGlobs(given)
  const resolve = (glob: string): string => resolveStart(glob, home).glob
  const wanted = globs.filter((glob) => !glob.startsWith('!')).map(resolve)
  const unwanted = globs.filter((glob) => /^!./.test(glob)).map((glob) => resolve(glob.slice(1)))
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

/**
 * The folder that is walked has its links resolved, so the start of an absolute pattern must too. In `glob` that start
 * is escaped, as the home folder or a link's target may hold brackets.
 */
function resolveStart(pattern: string, home: string): {text: string; glob: string} {
  const [start = ''] = /^~$|^~?\/(?:[^\\*?[{]*\/)?/.exec(pattern) ?? []
  const expanded = start.startsWith('~') ? join(home, start.slice(1)) : start
  const resolved = start === '' ? '' : asPrefix(tryRealPath(expanded))
  const withRest = (opening: string): string =>
    (opening + pattern.slice(start.length)).replace(/(?<=.)\/+$/, '').normalize()
  return {text: withRest(resolved), glob: withRest(escapeGlob(resolved))}
}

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
  const regExp = globRegExp(glob)
  return (relative) => regExp.test(prefix + (BEYOND_ASCII.test(relative) ? relative.normalize() : relative))
}

function clueOf(pattern: string): string {
  const name =
    pattern
      .replace(/[{[].*[}\]]/s, (group) => (group.includes('/') ? '/' : '*'))
      .split('/')
      .at(-1) ?? ''
  return longestOf(name.match(/[\w .-]+/g) ?? [])
}

function namesHidden(glob: string, folder: string): boolean {
  const prefix = escapeGlob(asPrefix(folder))
  const below = glob.startsWith(prefix) ? glob.slice(prefix.length) : glob
  return expandBraces(below).some((each) => /(^|\/)\.[^./]/.test(each))
}
