// Some styles change what a text means, and anydoc drops them: 10² becomes 102, and 5 μg in the Symbol font becomes 5 mg.
// So such text is put between marks in the markup, and those are spelt out in the Markdown. The markup is a string with
// one character for each byte.
import {codePoint} from 'dingbat-to-unicode'

export type TextStyle = 'raised' | 'lowered' | 'hidden'

/** Noncharacters, which no document holds. */
const MARKS: Record<TextStyle, [start: string, end: string]> = {
  raised: ['\ufdd0', '\ufdd1'],
  lowered: ['\ufdd2', '\ufdd3'],
  hidden: ['\ufdd4', '\ufdd5'],
}

const ANY_MARK = /[\ufdd0-\ufdd5]/g

/** It reads as well on the line. */
const NEEDS_NO_RAISING = /^(st|nd|rd|th|er|re|e|ème|[^\p{L}\p{N}+−-]*)$/u

const toBytes = (text: string): string => Buffer.from(text).toString('latin1')

export const fromBytes = (bytes: string): string => Buffer.from(bytes, 'latin1').toString()

export const markAs = (style: TextStyle | undefined, markup: string): string =>
  style ? toBytes(MARKS[style][0]) + markup + toBytes(MARKS[style][1]) : markup

/** Word stores such a character either by its code in the font, or by that plus 0xF000. */
export function symbolIn(font: string, code: number): string {
  const symbol = codePoint(font, code >= 0xf000 ? code - 0xf000 : code)?.string ?? '(a symbol)'
  return toBytes(symbol).replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)
}

/** The text of an element that is set in this font. */
export function translateSymbols(font: string | undefined, markup: string): string {
  if (font === undefined || !/^(Symbol|Webdings|Wingdings( [23])?)$/.test(font)) return markup
  return fromBytes(markup).replace(/&#?\w+;|./gsu, (found) =>
    /^[!-%'-\xff\uf021-\uf0ff]$/.test(found) ? symbolIn(font, found.charCodeAt(0)) : toBytes(found),
  )
}

export function spellOutStyles(markdown: string): string {
  const spell = (
    text: string,
    style: TextStyle,
    write: (inner: string, before: string, after: string) => string,
  ): string => {
    const [start, end] = MARKS[style]
    return text
      .replaceAll(end + start, '')
      .replace(
        new RegExp(`(?<=(.?))${start}(\\s*)([^${end}\\n]*?)(\\s*)${end}(?=(.?))`, 'g'),
        (_, before, lead, inner, trail, after) =>
          `${lead}${inner && write(inner, lead || before, trail || after)}${trail}`,
      )
  }
  const raised = spell(markdown, 'raised', (inner, _, after) =>
    NEEDS_NO_RAISING.test(inner) ? inner : `^${grouped(inner, after)}`,
  )
  // H2O and x1 are how plain text has them, and how they are searched for.
  const lowered = spell(raised, 'lowered', (inner, before, after) =>
    /\p{L}/u.test(before) && /^\d+$/.test(inner) ? inner : `_${grouped(inner, after)}`,
  )
  return spell(lowered, 'hidden', (inner) => `(hidden: ${inner})`).replace(ANY_MARK, '')
}

const grouped = (inner: string, after: string): string =>
  /^[+−-]?[\p{L}\p{N}]+$/u.test(inner) && !/[\p{L}\p{N}]/u.test(after) ? inner : `(${inner})`
