import {ToolError} from '../../base/errors.ts'
import {inEitherForm} from '../../base/unicode.ts'
import {clip, escapeRegExp} from '../../base/wording.ts'

/** A search, in a form that ripgrep and PCRE both read. */
export interface Query {
  regex: string
  ignoreCase: boolean
  multiline: boolean
}

interface SearchArguments {
  pattern: string
  literal: boolean
  case_sensitive: boolean
  multiline: boolean
}

/** A line break, an escape, a character class, or a letter with its accents. */
const TOKEN = /(?:\\r|\r)?(?:\\n|\n)|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]|\p{L}\p{M}*/gsu

export function toQuery({pattern, literal, case_sensitive, multiline}: SearchArguments): Query {
  const source = literal ? escapeRegExp(pattern) : pattern
  const regex = source.replace(TOKEN, (token) => {
    if (/^(\\r|\r)?(\\n|\n)$/.test(token)) return lineBreak(token, multiline)
    return /^\p{L}/u.test(token) ? inEitherForm(token) : token
  })
  const hasCapital = /\p{Lu}/u.test(source.replace(/\\[pPx]\{[^}]*\}|\\x\w\w|\\.|\(\?P?<\w+>/gs, ''))
  return {regex, ignoreCase: !case_sensitive && !hasCapital, multiline}
}

function lineBreak(token: string, multiline: boolean): string {
  if (multiline) return /^(\\n|\n)$/.test(token) ? '(?:\\r?\\n)' : token
  const hint = 'Set multiline to match across lines, or literal to find a backslash and an n.'
  throw new ToolError('invalid_input', 'The pattern has a line break, which no single line can match', hint)
}

export const invalidRegex = (reason: string): ToolError =>
  new ToolError(
    'invalid_input',
    `The pattern is not a valid regular expression: ${clip(reason, 200)}`,
    'Escape its special characters with a backslash, or set literal to search for the text as it is.',
  )
