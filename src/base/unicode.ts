export const BEYOND_ASCII = /[^\0-\x7f]/

/** The same accented letter is stored composed by most programs, and decomposed by some. */
export const unicodeForms = (text: string): string[] => [
  ...new Set([text, text.normalize('NFC'), text.normalize('NFD')]),
]

/** The source of a regular expression that matches a letter in either form. */
export function inEitherForm(letter: string): string {
  const forms = unicodeForms(letter)
  return forms.length > 1 ? `(?:${forms.join('|')})` : letter
}
