import {distance} from 'fastest-levenshtein'

/** Drops the differences that are hard to see: case, accents and their form, kinds of space, dash and quote. */
const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[\u200b-\u200d\ufeff]/g, '')
    .replace(/[\s_\u2010-\u2015-]+/g, ' ')
    .replace(/[‘’“”"]/g, "'")
    .trim()

const sortedLetters = (text: string): string => [...text].sort().join('')

/** In typos. Two swapped letters count as one, and a missing first or last word as two. */
function difference(wanted: string, candidate: string, tolerance: number): number {
  if (Math.abs(wanted.length - candidate.length) <= tolerance) {
    const typos = distance(wanted, candidate)
    if (typos === 2 && sortedLetters(wanted) === sortedLetters(candidate)) return 1
    if (typos <= tolerance) return typos
  }
  return isPartOf(wanted, candidate) || isPartOf(candidate, wanted) ? 2 : Number.POSITIVE_INFINITY
}

const isPartOf = (short: string, long: string): boolean =>
  long.startsWith(`${short} `) || long.startsWith(`${short}.`) || long.endsWith(` ${short}`)

/** The candidate that was most likely meant, if any is close. */
export function nearest(given: string, candidates: Iterable<string>): string | undefined {
  const wanted = fold(given)
  const tolerance = Math.min(3, Math.max(1, Math.floor(wanted.length / 4)))
  let best: string | undefined
  let least = Number.POSITIVE_INFINITY
  for (const candidate of candidates) {
    const found = difference(wanted, fold(candidate), tolerance)
    if (found < least) {
      best = candidate
      least = found
    }
  }
  return best
}

/** A hint that starts with the nearest right name, when there is one. */
export function suggest(given: string, candidates: Iterable<string>, advice: string): string {
  const meant = nearest(given, candidates)
  return meant === undefined ? advice : `Did you mean ${meant}? ${advice}`
}
