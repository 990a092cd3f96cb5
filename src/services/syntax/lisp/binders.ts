// The forms that bind local names, or whose arguments are not all evaluated.
import {type Form, headOf, isPrefixed} from './reader.ts'
import type {LispScope, Walker} from './scope.ts'

type Binder = (target: Form | undefined, scope: LispScope) => LispScope

/** The items of a list that is written out. In a macro's template, it may be computed instead. */
function itemsOf(list: Form | undefined, scope: LispScope): Form[] {
  if (list && !isPrefixed(list)) return list.items
  scope.code(list)
  return []
}

const bindLet: Binder = (target, scope) => scope.bind(target, {isLet: true})

/** Binds each name in a list of any depth. */
const bindAll: Binder = (target, scope) =>
  target && target.items.length > 0 && !isPrefixed(target)
    ? target.items.reduce((inner, item) => bindAll(item, inner), scope)
    : bindLet(target, scope)

/** For a variable that is named after a slot or a keyword, and so cannot be renamed by itself. */
function bindNamesake(target: Form, scope: LispScope): LispScope {
  const inner = scope.bind(target)
  inner.unknown(target)
  return inner
}

/** Takes the argument lists of cl-lib too. For a method, the second item of an argument is its type. */
export function bindParameters(list: Form | undefined, outer: LispScope, isMethod = false): LispScope {
  let scope = outer
  let section = ''
  for (const parameter of itemsOf(list, outer)) {
    const [first = parameter, second, supplied] = isPrefixed(parameter) ? [] : parameter.items
    if (parameter.name.startsWith('&')) section = parameter.name
    else if (section === '&context') scope.data(parameter)
    else if (section === '' && first !== parameter && !isMethod) scope = bindParameters(parameter, scope)
    else {
      if (section === '') scope.data(second)
      else scope.code(second)
      if (section === '&key' && first.type === 'symbol') scope = bindNamesake(first, scope)
      else scope = first.type === 'symbol' ? scope.bind(first) : bindAll(first, scope)
      scope = scope.bind(supplied)
    }
  }
  return scope
}

const bindPattern: Binder = (pattern, scope) => {
  if (pattern?.type !== 'list') return bindLet(pattern, scope)
  const [, first, ...others] = pattern.items
  switch (headOf(pattern)) {
    case '`':
      return bindTemplate(first, scope)
    case 'pred':
    case 'app':
      scope.name(headOf(first ?? pattern) === 'not' ? first?.items[1] : first, 'function')
      return bindPatterns(others, scope)
    case 'guard':
      scope.code(first)
      return scope
    case 'let':
      scope.body(others)
      return bindPattern(first, scope)
    case 'or':
      return bindAlternatives(pattern.items.slice(1), scope)
    case 'and':
    case 'seq':
      return bindPatterns(pattern.items.slice(1), scope)
    case 'cl-struct':
      scope.name(first, 'type')
      return bindSlots(others, scope)
    case 'eieio':
    case 'map':
      return bindSlots(pattern.items.slice(1), scope)
    default:
      scope.data(pattern)
      return scope
  }
}

const bindPatterns = (patterns: Form[], scope: LispScope): LispScope =>
  patterns.reduce((inner, pattern) => bindPattern(pattern, inner), scope)

/** The branches of an `or` bind the same variables, which must keep one name. */
function bindAlternatives(patterns: Form[], scope: LispScope): LispScope {
  const {uses} = scope.walk
  const firstUse = uses.length
  const inner = bindPatterns(patterns, scope)
  const bound = uses.slice(firstUse).filter(({binding, start}) => binding?.start === start)
  for (const use of bound) use.binding = bound.findLast(({name}) => name === use.name)?.binding
  return inner
}

function bindTemplate(template: Form | undefined, scope: LispScope): LispScope {
  if (!template) return scope
  if (headOf(template) === ',') return bindPattern(template.items[1], scope)
  if (template.type === 'symbol') scope.data(template)
  return template.items.reduce((inner, item) => bindTemplate(item, inner), scope)
}

/** Each is a name, or a list of a slot and a pattern. */
const bindSlots = (slots: Form[], scope: LispScope): LispScope =>
  slots.reduce((inner, slot) => {
    if (slot.type === 'symbol') return bindNamesake(slot, inner)
    if (slot.items[0]) inner.note(slot.items[0], ['slot'], 'form')
    return bindPattern(slot.items[1], inner)
  }, scope)

/** In a parallel one, no value sees the names that are being bound. */
const walkLet =
  (bind: Binder, isParallel = false): Walker =>
  ([specs, ...body], outer) => {
    let scope = outer
    for (const spec of itemsOf(specs, outer)) {
      const [target = spec, ...values] = isPrefixed(spec) ? [] : spec.items
      const seen = isParallel ? outer : scope
      seen.body(values)
      scope = bind(target, scope)
    }
    scope.body(body)
  }

/** As `when-let`, where a spec may be just a test. Without a star, a single spec needs no list around it. */
const walkConditionalLet =
  (takesSingle: boolean): Walker =>
  ([specs, ...body], outer) => {
    const items = itemsOf(specs, outer)
    const isSingle = takesSingle && specs !== undefined && items.length <= 2 && items[0]?.type === 'symbol'
    let scope = outer
    for (const spec of isSingle ? [specs] : items) {
      const [target = spec, value] = isPrefixed(spec) ? [] : spec.items
      scope.code(value ?? target)
      if (value) scope = bindLet(target, scope)
    }
    scope.body(body)
  }

const walkRecursiveLet: Walker = ([specs, ...body], outer) => {
  const items = itemsOf(specs, outer)
  const scope = items.reduce((inner, spec) => bindLet(spec.items[0] ?? spec, inner), outer)
  scope.body([...items.flatMap((spec) => spec.items.slice(1)), ...body])
}

const walkLambda: Walker = ([parameters, ...body], scope) => bindParameters(parameters, scope).body(body)

const walkLocalFunctions =
  (isRecursive: boolean): Walker =>
  ([specs, ...body], outer) => {
    const items = itemsOf(specs, outer)
    const scope = items.reduce((inner, spec) => inner.bind(spec.items[0], {space: 'function'}), outer)
    const seen = isRecursive ? scope : outer
    for (const [, ...rest] of items.map((spec) => spec.items)) {
      if (rest.length === 1) seen.body(rest)
      else walkLambda(rest, seen)
    }
    scope.body(body)
  }

/** As `dolist`, whose first item has the target and the values. */
const walkLoop =
  (bind: Binder): Walker =>
  ([spec, ...body], outer) => {
    const [target, sequence, ...result] = itemsOf(spec, outer)
    outer.code(sequence)
    bind(target, outer).body([...result, ...body])
  }

const walkDestructuring =
  (bind: Binder): Walker =>
  ([target, value, ...body], scope) => {
    scope.code(value)
    bind(target, scope).body(body)
  }

function walkEachClause(clauses: Form[], bind: Binder, scope: LispScope): void {
  for (const [pattern, ...body] of clauses.map((clause) => itemsOf(clause, scope))) bind(pattern, scope).body(body)
}

/** As `pcase`: a value, then clauses that each start with a pattern. */
const walkClauses =
  (bind: Binder): Walker =>
  ([value, ...clauses], scope) => {
    scope.code(value)
    walkEachClause(clauses, bind, scope)
  }

const bindNothing: Binder = (keys, scope) => {
  scope.data(keys)
  return scope
}

const walkConditionCase: Walker = ([variable, form, ...handlers], scope) => {
  scope.code(form)
  walkEachClause(handlers, bindNothing, scope.bind(variable))
}

const LOOP_BINDERS = /^(for|as|with|into)$/
const LOOP_WORDS =
  /^(and|in|on|in-ref|across|across-ref|from|upfrom|downfrom|to|upto|downto|above|below|by|=|then|being|the|each|of|of-ref|using|repeat|while|until|always|never|thereis|(collect|append|nconc|concat|vconcat|count|sum|maximiz|minimiz|do)(e|ing|ming)?|if|when|unless|else|end|it|named|initially|finally|return|hash-keys?|hash-values?|elements?)$/

/** `cl-loop` has a language of its own, in which words and expressions take turns. */
const walkLoopClauses: Walker = (items, outer) => {
  let scope = outer
  let word = ''
  for (const item of items) {
    const isExpected = word !== '' && !/^(else|end|and|finally|being|the|each|hash-.*|elements?)$/.test(word)
    const isWord = !isExpected && (LOOP_BINDERS.test(item.name) || LOOP_WORDS.test(item.name))
    if (LOOP_BINDERS.test(word) || (word === 'and' && !isWord)) scope = bindAll(item, scope)
    else if (word === 'using') scope = bindLet(item.items[1], scope)
    else if (!isWord) scope.code(item)
    word = isWord ? item.name : ''
  }
}

const walkAssignments: Walker = (items, scope) => {
  for (const [index, item] of items.entries()) {
    if (index % 2 === 0) scope.name(item, 'variable')
    else scope.code(item)
  }
}

const walkSlotAccess: Walker = ([object, slot, ...rest], scope) => {
  scope.code(object)
  scope.name(slot, 'slot')
  scope.body(rest)
}

const walkData: Walker = (items, scope) => {
  for (const item of items) scope.data(item)
}

const walkBackquote: Walker = ([template], scope) => {
  const isCode = scope.isInMacro && template !== undefined && headOf(template) !== ''
  if (isCode) scope.inBackquote().code(template)
  else scope.inBackquote().data(template)
}

const walkDeclaration =
  (space: 'function' | 'variable'): Walker =>
  ([name], scope) =>
    scope.name(name, space)

const walkFunctionNames: Walker = (names, scope) => {
  for (const name of names) scope.name(name, 'function')
}

/** It gives a function something more, such as a setter. */
const walkCompanion: Walker = ([name, ...rest], scope) => {
  scope.name(name, 'function')
  if (rest.length === 1) scope.body(rest)
  else walkLambda(rest, scope.inMacro())
}

/** For a form whose first item alone is not code. */
const walkAfter =
  (walkFirst: (first: Form | undefined, scope: LispScope) => void): Walker =>
  ([first, ...body], scope) => {
    walkFirst(first, scope)
    scope.body(body)
  }

const walkThread: Walker = ([first, ...steps], scope) => {
  scope.code(first)
  walkFunctionNames(steps, scope)
}

const walkNamedLet: Walker = ([name, ...rest], scope) =>
  walkLet(bindLet, true)(rest, scope.bind(name, {space: 'function'}))

const walkWithSlots: Walker = ([specs, object, ...body], outer) => {
  outer.code(object)
  const bindSlot = (scope: LispScope, spec: Form): LispScope => {
    scope.name(spec.items[1], 'slot')
    return spec.type === 'symbol' ? bindNamesake(spec, scope) : scope.bind(spec.items[0])
  }
  itemsOf(specs, outer).reduce(bindSlot, outer).body(body)
}

const WALKERS: [names: string, walker: Walker][] = [
  ['let dlet cl-letf cl-symbol-macrolet thunk-let', walkLet(bindLet, true)],
  ['let* cl-letf* thunk-let*', walkLet(bindLet)],
  ['letrec', walkRecursiveLet],
  ['named-let', walkNamedLet],
  ['when-let if-let', walkConditionalLet(true)],
  ['when-let* if-let* and-let and-let* while-let while-let*', walkConditionalLet(false)],
  ['pcase-let', walkLet(bindPattern, true)],
  ['pcase-let*', walkLet(bindPattern)],
  ['-let* -when-let* -if-let*', walkLet(bindAll)],
  ['lambda cl-lambda', walkLambda],
  ['pcase-lambda', ([patterns, ...body], scope) => bindPatterns(itemsOf(patterns, scope), scope).body(body)],
  ['cl-flet', walkLocalFunctions(false)],
  ['cl-flet* cl-labels cl-macrolet', walkLocalFunctions(true)],
  [
    'dolist dotimes cl-dolist cl-dotimes seq-doseq dolist-with-progress-reporter dotimes-with-progress-reporter',
    walkLoop(bindLet),
  ],
  ['pcase-dolist', walkLoop(bindPattern)],
  ['cl-destructuring-bind', walkDestructuring((list, scope) => bindParameters(list, scope))],
  ['seq-let cl-multiple-value-bind', walkDestructuring(bindAll)],
  ['with-slots', walkWithSlots],
  ['pcase pcase-exhaustive', walkClauses(bindPattern)],
  ['cl-case cl-ecase cl-typecase cl-etypecase', walkClauses(bindNothing)],
  ['condition-case condition-case-unless-debug', walkConditionCase],
  ['cond', (clauses, scope) => scope.body(clauses.flatMap((clause) => itemsOf(clause, scope)))],
  ['cl-loop', walkLoopClauses],
  ['setq setq-local setq-default setopt cl-psetq', walkAssignments],
  ['oref oset oref-default oset-default', walkSlotAccess],
  ['quote declare', walkData],
  ['`', walkBackquote],
  ['function declare-function', walkDeclaration('function')],
  ['gv-define-setter gv-define-expander cl-define-compiler-macro', walkCompanion],
  ['cl-callf cl-callf2 cl-return-from', walkAfter((name, scope) => scope.name(name, 'function'))],
  ['ignore-error with-suppressed-warnings', walkAfter((data, scope) => scope.data(data))],
  ['with-timeout', walkAfter((list, scope) => scope.body(itemsOf(list, scope)))],
  ['gv-define-simple-setter', walkFunctionNames],
  ['thread-first thread-last -> ->> -some-> -some->>', walkThread],
  ['defvar', walkDeclaration('variable')],
]

export const SPECIAL_FORMS = new Map(
  WALKERS.flatMap(([names, walker]) => names.split(' ').map((name) => [name, walker])),
)
