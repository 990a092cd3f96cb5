// The one dialect of globs, for searches, secrets and rules: `*`, `?`, `**`, `[a-z]` and `{a,b}`, with a backslash to
// make a character plain. `expandBraces` turns a glob into several without braces, and each of those becomes the
// source of a regular expression, which callers anchor and join as they need. picomatch reads what lies between the
// stars, and wildcards.ts joins that. portable.ts spells the same globs for git and ripgrep.
import {expand} from 'brace-expansion'
import picomatch from 'picomatch'
import {ToolError} from '../errors.ts'
import {BEYOND_ASCII, inEitherForm, unicodeForms} from '../unicode.ts'
import {escapeRegExp, longestOf, quoteClipped} from '../wording.ts'
import {joinByWildcards, splitAtWildcards} from './wildcards.ts'

const MAX_ALTERNATIVES = 2000

/** Compiling a glob cannot be interrupted, so those of a call are limited: as they are given, and with braces expanded. */
const MAX_LENGTH = 10_000
const MAX_EXPANDED = {length: 100_000, wildcards: 4000}

/**
 * `[id]` also matches its own spelling, within which a shorter match may end sooner. So a star tries both. Each such
 * set multiplies the work, and with more than these a star stops at whichever comes first.
 */
const MAX_SETS_TRIED_BOTH_WAYS = 3

const SET_MEMBER = String.raw`(?:\[:\w+:\]|\\.|[^\]\\/])`

/** A `]` that comes first is a member, so no set is empty. */
const SET = String.raw`\[(?:[!^]|(?![!^]))(?:\]${SET_MEMBER}*|${SET_MEMBER}+)\]`

/** An escaped character, a set in brackets, a run of stars, or any other character. */
const TOKEN = new RegExp(String.raw`\\.|${SET}|\*+|.`, 'gsu')

/** Names with a leading dot are names like any other, and `!` and parentheses mean nothing. */
const DIALECT = {dot: true, posix: true, nobrace: true, noextglob: true, nonegate: true}

export const tokensOf = (glob: string): string[] => glob.match(TOKEN) ?? []

export const isSet = (token: string): boolean => token.length > 1 && token.startsWith('[')

/** The glob that matches this text alone. */
export const escapeGlob = (text: string): string => text.replace(/[\\*?[\]{}]/g, '\\$&')

export const unescapeGlob = (glob: string): string => glob.replace(/\\(.)/gs, '$1')

/** The one text that a glob without braces matches. Undefined if it has a wildcard. */
export function literalOf(glob: string): string | undefined {
  if (!/[\\*?[]/.test(glob)) return glob
  return /^(?:\\.|[^\\*?[])*$/s.test(glob) ? unescapeGlob(glob) : undefined
}

/** Text that every match of a glob without braces holds, in either Unicode form. It may be empty. */
export function requiredTextOf(glob: string): string {
  const runs = glob.replace(/[\\[].*/s, '').split(/\/?\*+\/?|\?|[^*?]?[^\0-\x7f]+/)
  return longestOf(runs)
}

/** Splits at the commas that are neither escaped nor within braces or brackets. */
export function splitGlobs(list: string): string[] {
  if (list.length > MAX_LENGTH) throw tooComplex(list)
  const tokens = tokensOf(list)
  const globs = ['']
  let depth = 0
  for (const [index, token] of tokens.entries()) {
    if (token === '{' && tokens.includes('}', index)) depth++
    else if (token === '}' && depth > 0) depth--
    if (token === ',' && depth === 0) globs.push('')
    else globs[globs.length - 1] += token
  }
  const listed = globs.map((glob) => glob.trim()).filter((glob) => glob !== '')
  refuseIfTooComplex(listed)
  return listed
}

/** For all the globs that one call gives. */
export function refuseIfTooComplex(globs: string[]): void {
  let expanded = ''
  for (const glob of globs) {
    if (glob.length > MAX_LENGTH || hasTooManyBraces(glob)) throw tooComplex(glob)
    expanded += expandBraces(glob).join('')
    if (expanded.length > MAX_EXPANDED.length) throw tooComplex(globs.join())
  }
  if ((expanded.match(/\*+|[?[]/g)?.length ?? 0) > MAX_EXPANDED.wildcards) throw tooComplex(globs.join())
}

/** Expanding thousands of nested braces takes a large part of a second, however few the choices. */
export const hasTooManyBraces = (glob: string): boolean => glob.split('{').length > 100

const tooComplex = (glob: string): ToolError =>
  new ToolError(
    'invalid_input',
    `The glob ${quoteClipped(glob)} is too long, or has too many wildcards or braces`,
    'Write a simpler one, with one * in place of many choices.',
  )

/** One glob for each choice in braces. Any brace that is left in them is plain. */
export function expandBraces(glob: string): string[] {
  const globs = tryExpandBraces(glob)
  if (globs) return globs
  throw new ToolError(
    'invalid_input',
    `The braces in ${quoteClipped(glob)} stand for over ${MAX_ALTERNATIVES} patterns`,
    'Write * or a range such as [0-9] instead, or put a backslash before a brace that is meant as it is.',
  )
}

/** Undefined if there are too many choices. */
export function tryExpandBraces(glob: string): string[] | undefined {
  if (!glob.includes('{')) return [glob]
  // The library follows bash. It takes the backslash off some characters, so each is given a spare one, and it leaves
  // `${` alone, so a NUL is put between the two.
  const prepared = glob.replace(/\\[\\{},.]/g, '\\\\$&').replaceAll('${', '$\0{')
  const globs = expand(prepared, {max: MAX_ALTERNATIVES + 1})
  return globs.length <= MAX_ALTERNATIVES ? globs.map((each) => each.replaceAll('\0', '')) : undefined
}

/** For a glob without braces, and a path. */
export function pathGlobSource(glob: string): string {
  // Most of the secrets and rules that each call compiles are plain names, which need no parser.
  const literal = literalOf(glob)
  if (literal !== undefined) return inBothForms(escapeRegExp(literal))

  const tokens = tokensOf(glob)
  const names: string[][] = [[]]
  for (const token of tokens) {
    if (token === '/' || token === '\\/') names.push([])
    else names.at(-1)?.push(token)
  }
  const blocks = splitAtWildcards(names, isGlobstar)
  const coversContent = blocks.at(-1)?.length === 0
  if (coversContent) blocks.pop()
  const lastName = blocks.at(-1)?.at(-1)
  if (lastName === undefined) return '.*?'

  const nameSource = (name: string[]): string =>
    (name[0] === '*' ? '(?=.)' : '') + starsSource(name, '[^/]', tokens) + (name === lastName ? '' : '/')
  const source = joinByWildcards(
    blocks.map((block) => ({source: block.map(nameSource).join('')})),
    '(?:[^/]*/)',
  )
  if (!coversContent) return source
  // As in picomatch, `a/**` matches `a` too, and `*/**` does not.
  return lastName.at(-1)?.startsWith('*') ? `${source}/.*?` : `${source}(?:/.*?|$)`
}

/** For a glob without braces, and text such as a command, where wildcards cover slashes too. */
export function textGlobSource(glob: string): string {
  const literal = literalOf(glob)
  if (literal !== undefined) return inBothForms(escapeRegExp(literal))
  const tokens = tokensOf(glob)
  return starsSource(tokens, '.', tokens)
}

/** Matches a whole path, in any case. */
export const globRegExp = (glob: string): RegExp =>
  new RegExp(`^(?:${expandBraces(glob).map(pathGlobSource).join('|')})$`, 'is')

/** False for brackets such as `[user-id]`, whose range runs backwards. They are plain. */
export function isValidSet(set: string): boolean {
  try {
    picomatch.makeRe(prepareSet(set), {...DIALECT, debug: true})
    return true
  } catch {
    return false
  }
}

const isStar = (token: string): boolean => token.startsWith('*')

const isGlobstar = ([first = '', ...rest]: string[]): boolean => first.startsWith('**') && rest.length === 0

/** For tokens of the whole `glob`, in which each wildcard takes `anyCharacter`. */
function starsSource(tokens: string[], anyCharacter: string, glob: string[]): string {
  const parts = splitAtWildcards(tokens, isStar).map((run) => {
    const source = parse(run, anyCharacter)
    const triesBothWays = run.some(isSet) && glob.filter(isSet).length <= MAX_SETS_TRIED_BOTH_WAYS
    return triesBothWays ? {source, stop: parse(run, anyCharacter, {literalBrackets: false})} : {source}
  })
  return joinByWildcards(parts, anyCharacter)
}

/** For tokens without a star. */
function parse(tokens: string[], anyCharacter: string, options?: picomatch.PicomatchOptions): string {
  if (tokens.length === 0) return ''
  const {output} = picomatch.parse(tokens.map(prepareToken).join(''), {...DIALECT, strictSlashes: true, ...options})
  return inBothForms(output.replaceAll('[^/]', anyCharacter))
}

/** picomatch passes the syntax of regular expressions through, so each plain character of it is given by its code. */
function prepareToken(token: string): string {
  if (token === '?') return token
  if (isSet(token) && isValidSet(token)) return prepareSet(token)
  return byCode(unescapeGlob(token))
}

const prepareSet = (set: string): string =>
  set.replace(/(\[:\w+:\])|\\(.)|[*?.]|(?!^)\[/gs, (found, named, escaped) => named ?? byCode(escaped ?? found))

const byCode = (text: string): string =>
  text.replace(/[\\/^$.*+?()[\]{}|"!-]/g, (character) => `\\x${character.charCodeAt(0).toString(16)}`)

const inBothForms = (source: string): string =>
  BEYOND_ASCII.test(source) ? source.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\p{L}\p{M}*/gsu, tokenInBothForms) : source

/** A token of a regular expression. A set holds single characters, so the other forms of its letters go beside it. */
function tokenInBothForms(token: string): string {
  if (token.startsWith('\\') || token.startsWith('[^')) return token
  if (!token.startsWith('[')) return inEitherForm(token)
  const letters: string[] = token.match(/\p{L}\p{M}*/gu) ?? []
  // Two ways to match the same letter would double the work of a failing match, at each such set.
  const others = letters.flatMap(unicodeForms).filter((form) => form.length > 1 || !letters.includes(form))
  return `(?:${[token, ...new Set(others)].join('|')})`
}
