// git and ripgrep read globs too, but differently: git has no braces, ripgrep has no named sets, and both compare bytes.
import picomatch from 'picomatch'
import {BEYOND_ASCII, unicodeForms} from '../unicode.ts'
import {escapeGlob, expandBraces, globRegExp, isSet, isValidSet, literalOf, tokensOf, unescapeGlob} from './glob.ts'

/** Each glob slows a walk. Past this many, a further wildcard gets only its usual spelling. */
const MAX_SPELLINGS = 64

/** A character of several bytes. No glob can count those, so this may match more. */
const WIDE_CHARACTER = '[! -~]*'

/** Globs that git and ripgrep read alike, and that together match what this one does. */
export function portableGlobs(glob: string): string[] {
  const globs = expandBraces(glob).flatMap(unicodeForms).flatMap(spellGlob)
  // To ripgrep a glob is a line of an ignore file, which gives these places a meaning.
  return [...new Set(globs)].map((each) => each.replace(/^[!#]| $/g, '\\$&'))
}

/**
 * What an absolute glob without braces still asks of a path below a folder, in any case. There is nothing if it leads
 * elsewhere, or ends at the folder or above it.
 */
export function remaindersBelow(folder: string, glob: string): string[] {
  const parts = glob
    .split('/')
    .slice(1)
    .filter((part, index, all) => part !== '**' || all[index - 1] !== '**')
  let positions = [0]
  for (const name of folder.split('/').filter(Boolean)) {
    positions = [...new Set(positions.flatMap((position) => positionsAfter(name, parts, position)))]
  }
  return positions.filter((position) => position < parts.length).map((position) => parts.slice(position).join('/'))
}

function positionsAfter(name: string, parts: string[], position: number): number[] {
  const part = parts[position]
  if (part === undefined) return []
  if (part === '**') return [position, ...positionsAfter(name, parts, position + 1)]
  const literal = literalOf(part)
  const fits = literal === undefined ? globRegExp(part).test(name) : fold(literal) === fold(name)
  return fits ? [position + 1] : []
}

const fold = (name: string): string => name.normalize().toLowerCase()

function spellGlob(glob: string): string[] {
  // Every search spells the built-in secrets, which are all of this simple kind.
  if (!/[\\?[\]{}]|\*{3}/.test(glob)) return [glob]
  let globs = ['']
  for (const token of tokensOf(glob)) {
    const spellings = spellToken(token).slice(0, globs.length < MAX_SPELLINGS ? undefined : 1)
    globs = globs.flatMap((start) => spellings.map((spelling) => start + spelling))
  }
  return globs
}

/** The usual spelling comes first. */
function spellToken(token: string): string[] {
  if (token.startsWith('*')) return [token.slice(0, 2)]
  if (token === '?') return ['?', WIDE_CHARACTER]
  const plain = escapeGlob(unescapeGlob(token))
  if (!isSet(token) || !isValidSet(token)) return [plain]
  const set = token.replace(/\[:(\w+):\]/g, (found, name) => NAMED_SETS[name] ?? found)
  const isNegated = /^\[[!^]/.test(set)
  return [
    /\\|[^ -~]/.test(set) ? '?' : set,
    ...(isNegated || BEYOND_ASCII.test(set) ? [WIDE_CHARACTER] : []),
    // As in picomatch, `[id]` also matches itself, and a range does not.
    ...(isNegated || set.includes('-') ? [] : [plain]),
  ]
}

const NAMED_SETS: Record<string, string | undefined> = picomatch.constants.POSIX_REGEX_SOURCE
