// What the supported languages have in common: strings, comments and brackets.

const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|`(?:\\.|[^`\\])*`|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'/
const COMMENT = /\/\*[\s\S]*?\*\/|\/\/.*|#\s.*/

const tokensOf = (extra: RegExp): RegExp =>
  new RegExp([STRING, COMMENT, extra].map(({source}) => source).join('|'), 'g')

/** The end of the first line at which no bracket is open. It ends early at a bracket that it has not opened. */
export function statementEnd(text: string, start: number): number {
  const tokens = Object.assign(tokensOf(/\\\n|[()[\]{}\n]/), {lastIndex: start})
  let depth = 0
  for (let found = tokens.exec(text); found; found = tokens.exec(text)) {
    if (/^[([{]$/.test(found[0])) depth++
    if (/^[)\]}]$/.test(found[0])) depth--
    if (depth < 0 || (found[0] === '\n' && depth === 0)) return start + text.slice(start, found.index).trimEnd().length
  }
  return text.trimEnd().length
}

/** Indents each line. The lines within a string stay as they are, unless it is a docstring. */
export const indentCode = (code: string, indentation: string): string =>
  indentation +
  code.replace(tokensOf(/\n(?=.)/), (token: string, index: number) => {
    const isDocstring = /^("""|''')/.test(token) && /:\n\s*$/.test(code.slice(0, index))
    return /^["'`]/.test(token) && !isDocstring ? token : token.replace(/\n(?!\n)/g, `\n${indentation}`)
  })
