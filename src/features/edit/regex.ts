// A model writes a regular expression as it would for ripgrep, which is what search_in_files takes. Here that becomes one
// for JavaScript, which can tell its groups, with a `ReplacementTemplate` for what replaces each match.
import {messageOf, ToolError} from '../../base/errors.ts'
import {clip, count, longestOf} from '../../base/wording.ts'

export interface Regex {
  expression: RegExp
  /** Otherwise each line is matched by itself, as in a search. */
  spansLines: boolean
  /** Text that every match holds. It may be empty. */
  clue: string
  ignoresCase: boolean
}

/** The text to put in the place of a match. */
export type ReplacementTemplate = (match: RegExpExecArray) => string

/** An escape, a set, a count, the start of a group, or any one character. */
const TOKEN =
  /\\[pPxu]\{[^}]*\}|\\x\w\w|\\u\w{4}|\\k<\w+>|\\\d+|\\c\w|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]|\{\d+(?:,\d*)?\}|\(\?(?:P?<\w+>|<?[=!]|\w*:)|./gsu

const WORD = String.raw`\p{L}\p{M}\p{N}_`

/** To JavaScript, only ASCII makes words, so `\bcaf\b` would match in "café". */
const OUTSIDE_SETS: Record<string, string> = {
  '\\w': `[${WORD}]`,
  '\\W': `[^${WORD}]`,
  '\\b': `(?:(?<![${WORD}])(?=[${WORD}])|(?<=[${WORD}])(?![${WORD}]))`,
  '\\B': `(?:(?<=[${WORD}])(?=[${WORD}])|(?<![${WORD}])(?![${WORD}]))`,
  '\\A': '(?<![^])',
  '\\z': '(?![^])',
  '{': '\\{',
  '}': '\\}',
  ']': '\\]',
}

const INSIDE_SETS: Record<string, string> = {
  '\\w': WORD,
  ']': '\\]',
  '[:alpha:]': 'a-zA-Z',
  '[:alnum:]': 'a-zA-Z0-9',
  '[:digit:]': '0-9',
  '[:xdigit:]': '0-9a-fA-F',
  '[:lower:]': 'a-z',
  '[:upper:]': 'A-Z',
  '[:space:]': '\\s',
  '[:blank:]': ' \\t',
}

const ESCAPED_SIGN = /^\\[^\p{L}\p{N}]$/u

export function parseRegex(pattern: string): Regex {
  const [opening = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? []
  const tokens = pattern.slice(opening.length).match(TOKEN) ?? []
  const spansLines = flags.includes('s') || tokens.some((token) => token === '\\n' || token === '\n')
  const ignoresCase = flags.includes('i')
  // Within one line, a dot takes any character, also those that JavaScript counts as line ends.
  const lineFlags = spansLines ? `m${flags.includes('s') ? 's' : ''}` : 's'
  try {
    const expression = new RegExp(tokens.map(translate).join(''), `gu${lineFlags}${ignoresCase ? 'i' : ''}`)
    return {expression, spansLines, ignoresCase, clue: findClue(tokens)}
  } catch (error) {
    const message = messageOf(error)
    throw invalidPattern(message.slice(message.lastIndexOf(': ') + 2))
  }
}

const invalidPattern = (reason: string): ToolError =>
  new ToolError(
    'invalid_input',
    `The pattern is not a valid regular expression: ${clip(reason, 200)}`,
    'Escape its special characters with a backslash, or leave regex out. Flags, such as (?i), go at its very start.',
  )

function translate(token: string): string {
  if (token.length === 1 || !token.startsWith('[')) return OUTSIDE_SETS[token] ?? translateAnywhere(token)
  const opening = token.startsWith('[^') ? '[^' : '['
  const members = token.slice(opening.length, -1).replace(/\\x\{\w+\}|\\.|\[:\^?\w+:\]|\]/gsu, (member) => {
    if (member.startsWith('[:') && !INSIDE_SETS[member]) throw new Error(`${member} is not known`)
    return INSIDE_SETS[member] ?? translateAnywhere(member)
  })
  return `${opening}${members}]`
}

/** With Unicode, JavaScript refuses a needless backslash, as in `\"`. */
const translateAnywhere = (token: string): string =>
  ESCAPED_SIGN.test(token)
    ? `\\u{${token.codePointAt(1)?.toString(16)}}`
    : token.replace(/^\\x\{/, '\\u{').replace(/^\(\?P</, '(?<')

/** The longest run of plain characters outside all groups, none of which is optional. */
function findClue(tokens: string[]): string {
  const runs = ['']
  let depth = 0
  for (const [index, token] of tokens.entries()) {
    if (token.startsWith('(')) depth++
    if (token === ')') depth--
    if (token === '|' && depth === 0) return ''
    const isPlain = /^[^.^$*+?()]$/su.test(token) || ESCAPED_SIGN.test(token)
    const isRepeated = /^(?:[*?+]|\{\d)/.test(tokens[index + 1] ?? '')
    if (depth === 0 && isPlain && !isRepeated) runs[runs.length - 1] += token.replace(/^\\/, '')
    else runs.push('')
  }
  return longestOf(runs)
}

/** `$1`, `${1}`, `${name}` and `$<name>` are groups, `$0` and `$&` the whole match, and `$$` is a dollar sign. */
export function parseTemplate(replacement: string, {expression}: Regex): ReplacementTemplate {
  const empty = new RegExp(`${expression.source}|`, expression.flags).exec('') as RegExpExecArray
  const groupCount = empty.length - 1
  const pieces = replacement.split(/(\$(?:[$&]|\d\d?|\{\w+\}|<\w+>))/).map((piece, index): ReplacementTemplate => {
    if (index % 2 === 0) return () => piece
    if (piece === '$$') return () => '$'
    const name = piece === '$&' ? '0' : piece.replace(/\W/g, '')
    if (empty.groups && name in empty.groups) return ({groups}) => groups?.[name] ?? ''
    if (/^\d+$/.test(name) && Number(name) <= groupCount) return (match) => match[Number(name)] ?? ''
    throw new ToolError(
      'invalid_input',
      `The replacement has ${piece}, but the pattern has no such group among its ${count(groupCount, 'group')}`,
      // biome-ignore lint/suspicious/noTemplateCurlyInString: It is the syntax of a replacement.
      'Write $$ for a dollar sign, and ${1}0 for a group with a digit after it.',
    )
  })
  const [backslashed] = /(?<!\\)\\[1-9]/.exec(replacement) ?? []
  if (backslashed && pieces.length === 1 && Number(backslashed[1]) <= groupCount) {
    const hint = `Write $${backslashed[1]} for that group. If the backslash is meant, write the pattern's groups as (?:…).`
    throw new ToolError('invalid_input', `In a replacement, ${backslashed} is no group`, hint)
  }
  return (match) => pieces.map((piece) => piece(match)).join('')
}
