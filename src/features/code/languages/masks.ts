// A file's mask is its text without strings, numbers and comments. It declares the same names on the same lines, so
// code that imports it can still be checked.
import {extname} from 'node:path'
import type {Language, Literals} from './spec.ts'

const PLACEHOLDER = 'withheld'

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({source}) => source).join('|'))

// What is never closed runs to the end of its line, or of the text.
const SLASH_COMMENT = /\/\*[\s\S]*?(?:\*\/|$)|\/\/.*/
const DOUBLE_QUOTED = /"(?:\\[\s\S]|[^"\\\n])*"?/
const SINGLE_QUOTED = /'(?:\\[\s\S]|[^'\\\n])*'?/
const NUMBER = /(?<![\p{ID_Continue}$])\d(?:\w|'(?=\w)|\.(?=\d))*/u

export const typescriptLiterals: Literals = {
  comment: SLASH_COMMENT,
  string: anyOf(DOUBLE_QUOTED, SINGLE_QUOTED, /`(?:\\[\s\S]|[^`\\])*`?/),
}

export const pythonLiterals: Literals = {
  comment: /#.*/,
  string: anyOf(/"""(?:\\[\s\S]|[^\\])*?(?:"""|$)|'''(?:\\[\s\S]|[^\\])*?(?:'''|$)/, DOUBLE_QUOTED, SINGLE_QUOTED),
}

export const cLiterals: Literals = {
  comment: anyOf(SLASH_COMMENT, /#[ \t]*(?:error|warning)\b.*/),
  // The last is a macro for one bare word, which another macro can make a string of.
  string: anyOf(
    /R"(?<fence>[^(\s]*)\([\s\S]*?\)\k<fence>"/,
    DOUBLE_QUOTED,
    /(?=[a-zA-Z_])(?<=#[ \t]*define[ \t]+\w+[ \t]+)[\w.+-]+(?=[ \t]*(?:\n|$|\/[/*]))/,
  ),
  character: SINGLE_QUOTED,
}

export const goLiterals: Literals = {
  comment: SLASH_COMMENT,
  string: anyOf(DOUBLE_QUOTED, /`[^`]*`?/),
  character: SINGLE_QUOTED,
}

export const rustLiterals: Literals = {
  comment: SLASH_COMMENT,
  string: /r(?<fence>#*)"[\s\S]*?"\k<fence>|"(?:\\[\s\S]|[^"\\])*"?/,
  character: /'(?:\\.[^'\n]*|[^'\\\n])'/,
}

/** A file that is not in the language has no names to keep, so its mask is empty. */
export function maskOf(path: string, text: string, language: Language): string {
  const {literals, imports, extensions, keywords = []} = language
  const isJson = extname(path) === '.json'
  if (!literals || !(isJson || Object.hasOwn(extensions, extname(path)))) return ''
  const specifierOffsets = new Set(isJson ? [] : imports?.list(text).map(({offset}) => offset))
  const isName = (token: string, start: number): boolean => {
    if (isJson) return /^"[a-z_]+"$/i.test(token) && text[start + token.length] === ':'
    return specifierOffsets.has(start + 1) || keywords.includes(token) || /^"C(\+\+)?"$/.test(token)
  }

  let mask = ''
  let copiedUpTo = 0
  for (const {0: token, index, groups = {}} of text.matchAll(tokensOf(literals))) {
    // A header in angle brackets is no string, though it may have a number in it.
    if (isName(token, index) || groups.header !== undefined) continue
    mask += text.slice(copiedUpTo, index) + replacementOf(token, groups)
    copiedUpTo = index + token.length
  }
  return mask + text.slice(copiedUpTo)
}

function tokensOf(literals: Literals): RegExp {
  const kinds = {header: /#include *<[^>\n]*>/, ...literals, number: NUMBER}
  const groups = Object.entries(kinds).map(([kind, {source}]) => `(?<${kind}>${source})`)
  return new RegExp(groups.join('|'), 'gu')
}

function replacementOf(token: string, {comment, character, number}: Record<string, string | undefined>): string {
  const lineEnds = token.replace(/[^\n]+/g, '')
  if (comment !== undefined) return ` ${lineEnds}`
  if (character !== undefined) return `'?'${lineEnds}`
  if (number !== undefined) return number.includes('.') ? '1.0' : '1'
  const longQuote = /^(?:"""|'''|`)/.exec(token)?.[0]
  return longQuote ? longQuote + PLACEHOLDER + lineEnds + longQuote : `"${PLACEHOLDER}"${lineEnds}`
}
