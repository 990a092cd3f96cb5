// The patterns of the config. One names a file or a folder at any depth, unless it starts with `/` or `~`.
import {expandHome} from '../../base/folders.ts'
import {realPath} from '../../base/paths.ts'
import {escapeRegExp} from '../../base/wording.ts'

const WILDCARDS: Record<string, string> = {'**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]'}

/** The source of a regular expression. A backslash makes a wildcard plain. */
export function patternSource(pattern: string): string {
  const source = pattern.replace(
    /\*\*\/?|\\[*?\\]|[^\w/]/g,
    (token) => WILDCARDS[token] ?? escapeRegExp(token.slice(-1)),
  )
  return /[^\0-\x7f]/.test(source) ? source.replace(/\p{L}\p{M}*/gu, inEitherForm) : source
}

/** The same accented letter is stored composed by most programs, and decomposed by some. */
export function inEitherForm(letter: string): string {
  const forms = new Set([letter, letter.normalize('NFC'), letter.normalize('NFD')])
  return forms.size > 1 ? `(?:${[...forms].join('|')})` : letter
}

/** The pattern that matches this path alone. */
export const literalPattern = (path: string): string => path.replace(/[*?\\]/g, '\\$&')

/** With `~` and links resolved, and without the wildcards that go without saying. */
export function resolvePattern(pattern: string, home: string): string {
  const expanded = expandHome(pattern, home).replace(/^(\*\*\/)+|(\/\*\*|\/)+$/g, '')
  return expanded.startsWith('/') ? realPath(expanded) : expanded
}

/** Matches an absolute path that a resolved pattern names, or that lies in a folder which it names. */
export function pathRegExp(patterns: string[], flags = ''): RegExp {
  const sources = patterns.map((pattern) => (/^(\/|$)/.test(pattern) ? '^' : '/') + patternSource(pattern))
  return new RegExp(`(?:${sources.join('|') || '(?!)'})(?=/|$)`, `s${flags}`)
}
