// Each symbol that a file has in its code, with what it stands for there.
import {spaceOfArgument} from './arguments.ts'
import {type Defined, definedBy, namesMadeBy, type Space, slotsOf} from './definers.ts'
import {AUTOLOAD_COOKIE} from './definitions.ts'
import {type LispFile, readLispFile} from './file.ts'
import {bindParameters} from './patterns.ts'
import {type Form, headOf, isPrefixed, readForm} from './reader.ts'
import {LispScope, type Use, type Walk} from './scope.ts'
import {SPECIAL_FORMS, walkCalledLambda} from './special-forms.ts'

const LEXICAL_BINDING = /^(#!.*\n)?.*-\*-.*\blexical-binding: *t\b/

/** What the values after these keywords of `use-package` are. Those after any other are data. */
const PACKAGE_KEYWORDS: [RegExp, Space | 'code'][] = [
  [/^:(init|config|preface|if|when|unless)$/, 'code'],
  [/^:(after|requires|ensure)$/, 'feature'],
  [/^:(commands|functions|autoload)$/, 'function'],
  [/^:defines$/, 'variable'],
]

/** In the order in which they are written. */
export function findUses(text: string): Use[] {
  const file = readLispFile(text)
  const walk: Walk = {uses: [], hasLexicalBinding: LEXICAL_BINDING.test(text), walkCall}
  new LispScope(walk).walkBody([...file.forms, ...formsInCookies(file, text)])
  for (const [short, long] of shorthandsOf(file, text).reverse()) {
    for (const use of walk.uses) {
      if (text.startsWith(short, use.start)) use.name = long + text.slice(use.start + short.length, use.end)
    }
  }
  return walk.uses.sort((a, b) => a.start - b.start)
}

/** The rest of a cookie's line is copied into the file of autoloads, and runs there. */
function formsInCookies({comments}: LispFile, text: string): Form[] {
  return comments.flatMap(({start, end}) => {
    const cookie = AUTOLOAD_COOKIE.exec(text.slice(start, end))
    return (cookie && readForm(text, start + cookie[0].length, end).form) ?? []
  })
}

/** A file may declare that the symbols with one prefix stand for those with another. */
function shorthandsOf({comments}: LispFile, text: string): [short: string, long: string][] {
  const declaration = comments.findLast(({start, end}) => /^;+ read-symbol-shorthands:/.test(text.slice(start, end)))
  const pairs = declaration ? text.slice(declaration.start).matchAll(/\("([^"]+)"\s+\.\s+"([^"]*)"\)/g) : []
  return [...pairs].map(([, short = '', long = '']) => [short, long])
}

function walkCall(list: Form, scope: LispScope): void {
  // The package llama makes a function of `(##call % 1)`.
  const isLlama = list.items[0]?.name === '##'
  const [head, ...items] = list.items.slice(Number(isLlama))
  const callee = head?.name === 'funcall' ? items[0] : head
  if (callee && headOf(callee) === 'lambda') {
    walkCalledLambda(callee.items, scope)
    scope.walkBody(list.items.slice(list.items.indexOf(callee) + 1))
    return
  }
  if (head?.type !== 'symbol' || head.name.startsWith(':')) {
    walkClause(list, scope)
    return
  }
  scope.noteName(head, 'function', 'position')
  const defined = definedBy(list)
  const walkSpecialForm = SPECIAL_FORMS.get(head.name)
  // A function can be named like a defining macro. Its argument is then a variable, which a name to be defined is not.
  if (defined && !(defined.isGuessed && scope.binds(defined.name.name))) walkDefinition(list, defined, scope)
  else if (walkSpecialForm) walkSpecialForm(items, scope)
  else walkArguments(head.name, items, scope)
}

/** A list without a function at its head belongs to some macro. In `((a 1) (b 2))`, that may be binding names. */
function walkClause({items}: Form, scope: LispScope): void {
  const mayBind = items.every((item) => item.items.length === 2 && !isPrefixed(item) && headOf(item) !== '')
  if (!mayBind) walkArguments('', items, scope)
  else {
    for (const [name, value] of items.map((item) => item.items as [Form, Form])) {
      scope.noteUnknown(name)
      scope.walkCode(value)
    }
  }
}

const quotedIn = (form: Form | undefined): Form | undefined =>
  form && headOf(form) === 'quote' && form.items[1]?.type === 'symbol' ? form.items[1] : undefined

function walkArguments(functionName: string, items: Form[], scope: LispScope, firstIndex = 0): void {
  for (const [index, item] of items.entries()) {
    const quoted = quotedIn(item)
    const before = items[index - 1]
    const space = quoted && spaceOfArgument(functionName, firstIndex + index, (quotedIn(before) ?? before)?.name ?? '')
    // A quote never reaches a lexical binding.
    if (!quoted || !space) scope.walkCode(item)
    else if (space === 'key') scope.noteKey(quoted)
    else if (space === 'unknown') scope.note(quoted, [], 'unknown')
    else scope.note(quoted, [space], 'form')
  }
}

function walkDefinition(list: Form, defined: Defined, scope: LispScope): void {
  const {name, kind, spaces, takesParameters} = defined
  if (kind === 'advice') walkAdvice(defined, scope)
  else if (kind === 'package') walkPackage(defined, scope)
  else {
    scope.note(name, spaces, 'definition', {makes: namesMadeBy(list, defined)})
    if (kind === 'struct' || kind === 'class') walkStructure(list, defined, scope)
    else if (takesParameters) walkFunction(list, defined, scope)
    else walkValues(list, defined, scope)
  }
}

function walkFunction(list: Form, {kind, rest: [parameters, ...body]}: Defined, outer: LispScope): void {
  const scope = bindParameters(parameters, outer, {isMethod: kind === 'method'})
  const isMacro = kind === 'macro' || headOf(list) === 'define-inline'
  walkArguments('', body, isMacro ? scope.inMacro() : scope)
}

/** Macros take the names of functions bare, as a mode does that of its parent. */
function walkValues(list: Form, {spaces, rest}: Defined, scope: LispScope): void {
  const takesNames = /^define-(derived|global\w*-minor)-mode$/.test(headOf(list)) || spaces.length === 0
  const firstOther = takesNames ? rest.findIndex(({type}) => type !== 'symbol') : 0
  const nameCount = firstOther === -1 ? rest.length : firstOther
  for (const each of rest.slice(0, nameCount)) scope.walkData(each)
  walkArguments(headOf(list), rest.slice(nameCount), scope, nameCount + 1)
}

function walkAdvice({name, rest: [how, ...body]}: Defined, scope: LispScope): void {
  scope.noteName(name, 'function')
  bindParameters(how?.items[1], scope).walkBody(body)
}

function walkPackage({name, rest}: Defined, scope: LispScope): void {
  scope.note(name, ['feature'], 'form')
  let meaning: Space | 'code' | undefined
  for (const item of rest) {
    if (item.name.startsWith(':')) meaning = PACKAGE_KEYWORDS.find(([keyword]) => keyword.test(item.name))?.[1]
    else if (meaning === 'code') scope.walkCode(item)
    else if (meaning === undefined) scope.walkData(item)
    else for (const each of [item, ...item.items]) scope.note(each, [meaning], 'form')
  }
}

function walkStructure(list: Form, defined: Defined, scope: LispScope): void {
  const isClass = defined.kind === 'class'
  for (const parent of isClass ? (defined.rest[0]?.items ?? []) : []) scope.noteName(parent, 'type')
  for (const option of isClass ? [] : (list.items[1]?.items.slice(1) ?? [])) {
    const [key, value, parameters] = option.items
    if (value && /^:(constructor|copier|predicate)$/.test(key?.name ?? ''))
      scope.note(value, ['function'], 'definition')
    else if (key?.name === ':include') scope.noteName(value, 'type')
    if (key?.name === ':constructor') for (const each of parameters?.items ?? []) walkSlotParameter(each, scope)
  }
  for (const {name, whole} of slotsOf(defined)) {
    scope.note(name, ['slot'], 'definition')
    for (const [index, item] of whole.items.slice(1).entries()) {
      const key = whole.items[index]?.name
      if (key === ':accessor' || key === ':reader' || key === ':writer') scope.note(item, ['function'], 'definition')
      else if (key === ':initform' || (index === 0 && !isClass)) scope.walkCode(item)
      else scope.walkData(item)
    }
  }
}

/** The parameters of a constructor are named after the slots that they fill. */
function walkSlotParameter(parameter: Form, scope: LispScope): void {
  const [name = parameter, value] = parameter.items
  scope.note(name, ['slot'], 'form')
  scope.walkCode(value)
}
