import {escapeRegExp} from '../../../base/wording.ts'

const WORD = String.raw`[\p{L}\p{N}]`

const ESCAPES: Record<string, string> = {
  '(': '(',
  '(?:': '(?:',
  ')': ')',
  '|': '|',
  '`': '^',
  "'": '$',
  w: WORD,
  W: String.raw`[^\p{L}\p{N}]`,
  '<': `(?<!${WORD})(?=${WORD})`,
  '>': `(?<=${WORD})(?!${WORD})`,
  b: `(?:(?<!${WORD})(?=${WORD})|(?<=${WORD})(?!${WORD}))`,
}

const CLASSES: Record<string, string> = {
  alpha: String.raw`\p{L}`,
  alnum: String.raw`\p{L}\p{N}`,
  word: String.raw`\p{L}\p{N}`,
  upper: String.raw`\p{Lu}`,
  lower: String.raw`\p{Ll}`,
  digit: '0-9',
  xdigit: '0-9a-f',
}

const TOKEN = /\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\\{\d*,?\d*\\\}|\\\(\?:|\\.|[(){}|\]]/gu

/** It ignores case, as Org does for tags. Undefined if it is malformed, or has what JavaScript lacks. */
export function translateEmacsRegExp(source: string): RegExp | undefined {
  try {
    return new RegExp(source.replace(TOKEN, translateToken), 'iu')
  } catch {
    return undefined
  }
}

function translateToken(token: string): string {
  if (token.startsWith('[')) return `[${token.slice(1, -1).replace(/\[:(\w+):\]|[[\]\\]/g, translateInSet)}]`
  if (!token.startsWith('\\')) return escapeRegExp(token)
  if (token.endsWith('\\}')) return token.replaceAll('\\', '').replace('{,', '{0,')
  const escaped = token.slice(1)
  if (/^[sScCB_=]/.test(escaped)) throw new SyntaxError(`There is nothing like ${token}`)
  return ESCAPES[escaped] ?? (/[1-9]/.test(escaped) ? token : escapeRegExp(escaped))
}

function translateInSet(token: string, className: string | undefined): string {
  const translated = className === undefined ? `\\${token}` : CLASSES[className]
  if (translated === undefined) throw new SyntaxError(`There is nothing like ${token}`)
  return translated
}
