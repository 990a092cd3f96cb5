// How the words of a query are compared with a text. Notes are remembered loosely, so neither case nor the accents of
// Latin letters count.
import {collapseSpace} from '../../../base/unicode.ts'
import {clip} from '../../../base/wording.ts'

const EXCERPT = {before: 60, length: 200}

const foldedLetters = new Map<string, string>()

function foldLetter(letter: string): string {
  let folded = foldedLetters.get(letter)
  if (folded === undefined) {
    folded = letter.normalize('NFKD').replace(/[\u0300-\u036f]/g, '')
    foldedLetters.set(letter, folded)
  }
  return folded
}

export const foldLetters = (text: string): string =>
  text.toLowerCase().replace(/[\u00a0-\u036f\u1e00-\u1eff]/g, foldLetter)

/** Its words and quoted phrases, folded. */
export const termsOf = (query: string): string[] =>
  [...foldLetters(collapseSpace(query)).matchAll(/"([^"]+)"|(\S+)/g)]
    .map(([, phrase, word = '']) => phrase ?? word)
    .filter((term) => term !== '*')

export function termsIn(text: string, terms: string[]): string[] {
  if (terms.length === 0) return terms
  // Only a phrase can run across a line break.
  const haystack = foldLetters(terms.some((term) => /[^!-~]/.test(term)) ? collapseSpace(text) : text)
  return terms.filter((term) => haystack.includes(term))
}

export const hasAllTerms = (text: string, terms: string[]): boolean => termsIn(text, terms).length === terms.length

/** The part of a text around the first of the terms, on one line. */
export function excerptOf(passage: string, terms: string[]): string {
  const text = collapseSpace(passage).trim()
  const folded = foldLetters(text)
  const places = terms.map((term) => folded.indexOf(term)).filter((place) => place !== -1)
  const first = places.length > 0 ? Math.min(...places) : 0
  if (first <= EXCERPT.before) return clip(text, EXCERPT.length)
  const start = Math.min(first, text.indexOf(' ', first - EXCERPT.before) + 1 || first)
  return `…${clip(text.slice(start), EXCERPT.length)}`
}
