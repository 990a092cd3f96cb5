// The one dialect of globs, for searches, secrets and rules: `*`, `?`, `**`, `[a-z]` and `{a,b}`, with a backslash to
// make a character plain. `expandBraces` turns a glob into several without braces, and picomatch turns each of those
// into the source of a regular expression, which callers anchor and join as they need. portable.ts spells the same
// globs for git and ripgrep.
import {expand} from 'brace-expansion'
import picomatch from 'picomatch'
import {ToolError} from '../errors.ts'
import {BEYOND_ASCII, inEitherForm} from '../unicode.ts'
import {escapeRegExp, quoteClipped} from '../wording.ts'

const MAX_ALTERNATIVES = 2000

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
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest))
}

/** Splits at the commas that are neither escaped nor within braces or brackets. */
export function splitGlobs(list: string): string[] {
  const tokens = tokensOf(list)
  const globs = ['']
  let depth = 0
  for (const [index, token] of tokens.entries()) {
    if (token === '{' && tokens.includes('}', index)) depth++
    else if (token === '}' && depth > 0) depth--
    if (token === ',' && depth === 0) globs.push('')
    else globs[globs.length - 1] += token
  }
  return globs.map((glob) => glob.trim()).filter((glob) => glob !== '')
}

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
export const pathGlobSource = (glob: string): string => sourceOf(glob, {isPath: true})

/** For a glob without braces, and text such as a command, where wildcards cover slashes too. */
export const textGlobSource = (glob: string): string => sourceOf(glob, {isPath: false})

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

function sourceOf(glob: string, {isPath}: {isPath: boolean}): string {
  // Most of the secrets and rules that each call compiles are plain names, which need no parser.
  const literal = literalOf(glob)
  const source = literal === undefined ? parse(glob, isPath) : escapeRegExp(literal)
  return BEYOND_ASCII.test(source) ? source.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\p{L}\p{M}*/gsu, inBothForms) : source
}

function parse(glob: string, isPath: boolean): string {
  // picomatch lets `**` stand for no folder only where a name comes before the slash.
  const lead = glob.startsWith('/') ? '_' : ''
  const prepared = tokensOf(glob).map((token) => prepareToken(token, isPath))
  const options: picomatch.PicomatchOptions = {...DIALECT, bash: !isPath, strictSlashes: !glob.endsWith('/**')}
  const source = picomatch.parse(lead + prepared.join(''), options).output.slice(lead.length)
  return isPath ? source : source.replaceAll('[^/]', '.')
}

/** picomatch passes the syntax of regular expressions through, so each plain character of it is given by its code. */
function prepareToken(token: string, isPath: boolean): string {
  if (token.startsWith('*')) return token.slice(0, isPath ? 2 : 1)
  if (token === '?' || (token === '/' && isPath)) return token
  if (isSet(token) && isValidSet(token)) return prepareSet(token)
  return byCode(unescapeGlob(token))
}

const prepareSet = (set: string): string =>
  set.replace(/(\[:\w+:\])|\\(.)|[*?.]|(?!^)\[/gs, (found, named, escaped) => named ?? byCode(escaped ?? found))

const byCode = (text: string): string =>
  text.replace(/[\\/^$.*+?()[\]{}|"!-]/g, (character) => `\\x${character.charCodeAt(0).toString(16)}`)

/** A token of a regular expression. A set holds single characters, so its decomposed letters go beside it. */
function inBothForms(token: string): string {
  if (token.startsWith('\\') || token.startsWith('[^')) return token
  if (!token.startsWith('[')) return inEitherForm(token)
  const letters = token.match(/\p{L}\p{M}*/gu)?.filter((letter) => BEYOND_ASCII.test(letter)) ?? []
  return `(?:${[token, ...letters.map(inEitherForm)].join('|')})`
}
