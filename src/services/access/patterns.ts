// How the patterns of the config become globs. Brackets, braces and backslashes are also letters of real names and
// commands, so every pattern covers what it spells out. One that closes is read as a glob besides. One that opens is
// read so only as far as that cannot open a name which merely looks like it.
import {join} from 'node:path'
import {
  escapeGlob,
  expandBraces,
  literalOf,
  pathGlobSource,
  textGlobSource,
  tryExpandBraces,
} from '../../base/glob/glob.ts'
import {realPath} from '../../base/paths.ts'

/** Secrets, and rules that deny or ask, close. Their exceptions, and rules that allow, open. */
export type Purpose = 'close' | 'open'

/** The form of a rule that gtools offers: no wildcard, but for the end of a folder's. */
const NAMES_ONE_THING = /^(?:\\[*?\\]|[^*?\\])*(?:\/\*\*)?$/

/** The pattern that opens this absolute path, command or buffer alone. Its brackets and braces are plain as they are. */
export const literalPattern = (text: string): string => text.replace(/[*?\\]/g, '\\$&')

/** Globs without braces. Each names a file or a folder: from the root if it starts with `/`, else at any depth. */
export function pathGlobs(pattern: string, purpose: Purpose, home: string): string[] {
  const readings = [asSpelt(pattern).replace(/\\.|\*{2,}\/?/gs, crossFolders)]
  if (purpose === 'close') readings.push(pattern)
  else if (!(pattern.startsWith('/') && NAMES_ONE_THING.test(pattern))) readings.push(escapeAll(pattern, /\\.|[[\]]/gs))
  return [...new Set([...new Set(readings)].flatMap(expandBraces).map((glob) => resolveGlob(glob, home)))]
}

/** The glob of a place that gtools has found by itself. */
export const placeGlob = (path: string): string => escapeGlob(realPath(path))

/** Matches an absolute path that one of the globs names, or that lies in a folder which it names. */
export function pathRegExp(globs: string[], flags = ''): RegExp {
  const sources = globs.map((glob) => (/^(\/|$)/.test(glob) ? '^' : '/') + pathGlobSource(glob))
  return new RegExp(`(?:${sources.join('|') || '(?!)'})(?=/|$)`, `s${flags}`)
}

/** For text other than a path. The names of tools, hosts and modes hold no braces, so they need no `purpose`. */
export function patternSource(pattern: string, purpose: Purpose = 'close'): string {
  const spelt = asSpelt(pattern).replace(/\\.|\*\*\//gs, (token) => (token === '**/' ? '{,*/}' : token))
  const readings = [spelt]
  if (purpose === 'close') readings.push(pattern)
  else if (!NAMES_ONE_THING.test(pattern)) readings.push(escapeAll(pattern, /\\[*?\\]|[\\[\]]/g))
  // A range such as `{1..100000}` in a command is the shell's, and is matched only as it is spelt.
  const globs = [...new Set(readings)].flatMap((reading) => tryExpandBraces(reading) ?? [])
  return `(?:${globs.map(textGlobSource).join('|')})`
}

export const textRegExp = (pattern: string, flags = '', purpose: Purpose = 'close'): RegExp =>
  new RegExp(`^${patternSource(pattern, purpose)}$`, `s${flags}`)

/** Only `*` and `?` stay wildcards, and a backslash is plain unless it comes before one of those or another. */
const asSpelt = (pattern: string): string => escapeAll(pattern, /\\[*?\\]|[\\[\]{}]/g)

/** Escapes each single character that the expression finds. A longer find is an escape already. */
const escapeAll = (pattern: string, finds: RegExp): string =>
  pattern.replace(finds, (found) => (found.length === 1 ? `\\${found}` : found))

/** In the config, `**` crosses folders also where it is only part of a name, as in `notes/**.org`. */
function crossFolders(token: string, index: number, glob: string): string {
  if (token.startsWith('\\')) return token
  const startsName = index === 0 || glob[index - 1] === '/'
  if (token.endsWith('/')) return startsName ? '**/' : '{,*/**/}'
  return startsName && index + token.length === glob.length ? '**' : '{*,*/**/*}'
}

/** With `~` and links resolved, and without the wildcards that go without saying. */
function resolveGlob(glob: string, home: string): string {
  const expanded = /^~(\/|$)/.test(glob) ? join(escapeGlob(home), glob.slice(1)) : glob
  const trimmed = expanded.replace(/^(\*\*\/)+|(\/\*\*|\/)+$/g, '')
  if (!trimmed.startsWith('/')) return trimmed
  const names = trimmed.split('/')
  const firstWild = names.findIndex((name) => literalOf(name) === undefined)
  const plainNames = names.splice(0, firstWild === -1 ? names.length : firstWild)
  return join(placeGlob(plainNames.map(literalOf).join('/') || '/'), ...names)
}
