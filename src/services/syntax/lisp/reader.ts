// Reads Emacs Lisp into forms, as Emacs's own reader does. `'a` becomes the list (quote a), whose first item has no width.
import {ToolError} from '../../../base/errors.ts'
import type {TextRange} from '../model/model.ts'

export interface Form extends TextRange {
  type: 'list' | 'vector' | 'symbol' | 'string' | 'literal'
  /** A symbol's name. Empty for any other form but `##` and the dot of a pair. */
  name: string
  items: Form[]
}

/** What keeps a form from being read, and where that shows. */
export interface Imbalance {
  kind: 'unclosed' | 'surplus' | 'string'
  offset: number
  /** How many lists were left open. */
  count: number
}

export interface Reading {
  /** Undefined if only white space, comments or a surplus parenthesis came. */
  form?: Form
  end: number
  comments: TextRange[]
  imbalance?: Imbalance
}

/** The walks over forms recurse. Emacs's own library goes to a depth of 60. */
const MAX_DEPTH = 500

/** A character of a symbol. */
export const CONSTITUENT = String.raw`[^\0- \xa0"';()[\]#\x60,\\]`

const TOKENS = {
  space: String.raw`[\0- \xa0]+`,
  comment: '(?:;|#!)[^\\n]*',
  open: String.raw`#s\(|#?\(|(?:#\^{0,2})?\[`,
  close: String.raw`[)\]]`,
  prefix: "#?'|`|,@?",
  string: String.raw`(?:#&\d+)?"[^"\\]*(?:\\[^][^"\\]*)*"`,
  openString: '"',
  character: String.raw`\?(?:\\[ACHMSs]-|\\\^)*(?:\\(?:N\{[^}]*\}|[xuU][\da-fA-F]+|[0-7]{1,3}|[^])|[^])`,
  label: String.raw`#\d+=`,
  atom: String.raw`#\d*#|(?:#[:_]?)?(?:${CONSTITUENT}|\\[^])+|[^]`,
}

type TokenType = keyof typeof TOKENS

const TOKEN_TYPES = Object.keys(TOKENS) as TokenType[]

const TOKEN = new RegExp(
  Object.values(TOKENS)
    .map((pattern) => `(${pattern})`)
    .join('|'),
  'uy',
)

const NOT_A_SYMBOL = /^([-+]?(\d+\.?|(\d*\.\d+|\d+\.?(?=e))(e([-+]?\d+|\+INF|\+NaN))?)$|#(?!_))/i

const PREFIX_NAMES: Record<string, string> = {"'": 'quote', "#'": 'function', '`': '`', ',': ',', ',@': ',@'}

const formOf = (type: Form['type'], start: number, end: number, name = ''): Form => ({
  type,
  start,
  end,
  name,
  items: [],
})

/** Whether the list was written as a prefix and one form. */
export const isPrefixed = ({items: [head]}: Form): boolean => head !== undefined && head.start === head.end

export const headOf = ({type, items}: Form): string => (type === 'list' ? (items[0]?.name ?? '') : '')

/** Reads the next form, which may not go beyond `limit`. What is left open is closed, so there is always a form to use. */
export function readForm(text: string, from: number, limit = text.length): Reading {
  const comments: TextRange[] = []
  const open: Form[] = []
  let imbalance: Imbalance | undefined
  let offset = from
  let lastEnd = from

  /** Returns the form if it is whole, and at the top. */
  const add = (form: Form): Form | undefined => {
    const parent = open.at(-1)
    if (!parent) return form
    parent.items.push(form)
    return isPrefixed(parent) ? close() : undefined
  }
  const close = (): Form | undefined => add(Object.assign(open.pop() as Form, {end: lastEnd}))
  const closeOrSkip = (bracket: string, start: number): Form | undefined => {
    const type = bracket === ')' ? 'list' : 'vector'
    const index = open.findLastIndex((each) => each.type === type && !isPrefixed(each))
    if (index === open.length - 1 && index !== -1) return close()
    const isSurplus = type === 'list' || index === -1
    imbalance ??= {kind: isSurplus ? 'surplus' : 'unclosed', offset: start, count: open.length - 1 - index}
    if (isSurplus) return undefined
    while (open.length > index + 1) close()
    return close()
  }

  while (offset < limit) {
    const start = offset
    TOKEN.lastIndex = start
    const match = TOKEN.exec(text) as RegExpExecArray
    const token = match[0]
    const type = TOKEN_TYPES[match.indexOf(token, 1) - 1]
    offset = Math.min(limit, start + token.length)
    if (type === 'comment') comments.push({start, end: offset})
    if (type === 'space' || type === 'comment' || type === 'label') continue

    lastEnd = offset
    let whole: Form | undefined
    if (type === 'open') open.push(formOf(token.endsWith('(') ? 'list' : 'vector', start, offset))
    else if (type === 'prefix')
      open.push({...formOf('list', start, offset), items: [formOf('symbol', start, start, PREFIX_NAMES[token])]})
    else if (type === 'close') whole = closeOrSkip(token, start)
    else if (type === 'openString' || (type === 'string' && start + token.length > limit)) {
      imbalance ??= {kind: 'string', offset: start, count: open.length}
      offset = limit
      lastEnd = start + text.slice(start, limit).trimEnd().length
      whole = add(formOf('string', start, lastEnd))
    } else if (type === 'string') whole = add(formOf('string', start, offset))
    else if (token === '##' || token === '.') whole = add(formOf('literal', start, offset, token))
    else if (type === 'character' || NOT_A_SYMBOL.test(token)) whole = add(formOf('literal', start, offset))
    else whole = add(formOf('symbol', start, offset, token.replace(/^#_|\\(.)/gsu, '$1')))

    if (open.length > MAX_DEPTH)
      throw new ToolError('too_large', `A Lisp form is nested over ${MAX_DEPTH} deep`, 'Call search_in_files.')
    if (open.length === 0) return {form: whole, end: offset, comments, imbalance}
  }

  if (open.length > 0)
    imbalance ??= {kind: 'unclosed', offset: lastEnd, count: open.filter((each) => !isPrefixed(each)).length}
  let form: Form | undefined
  while (open.length > 0) form = close()
  return {form, end: offset, comments, imbalance}
}

/** Each form, before those within it. */
export function* everyForm(forms: Form[]): Generator<Form> {
  const pending = forms.toReversed()
  for (let form = pending.pop(); form; form = pending.pop()) {
    yield form
    for (const item of form.items.toReversed()) pending.push(item)
  }
}
