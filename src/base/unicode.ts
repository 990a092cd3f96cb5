export const BEYOND_ASCII = /[^\0-\x7f]/

/** A single space is left alone, which spares most of the replacements. */
export const collapseSpace = (text: string): string => text.normalize('NFC').replace(/\s{2,}|[^\S ]/g, ' ')

/** The same accented letter is stored composed by most programs, and decomposed by some. */
export const unicodeForms = (text: string): string[] => [
  ...new Set([text, text.normalize('NFC'), text.normalize('NFD')]),
]

/** The source of a regular expression that matches a letter in either form. */
export function inEitherForm(letter: string): string {
  const forms = unicodeForms(letter)
  return forms.length > 1 ? `(?:${forms.join('|')})` : letter
}
