// The forms that bind local names, or whose arguments are not all evaluated.
import {walkClLoop} from './cl-loop.ts'
import {
  type Binder,
  bindAll,
  bindLet,
  bindNamesake,
  bindParameters,
  bindPattern,
  bindPatterns,
  itemsOf,
} from './patterns.ts'
import {type Form, headOf, isPrefixed} from './reader.ts'
import type {LispScope, Walker} from './scope.ts'

/** In a parallel one, no value sees the names that are being bound. */
const walkLet =
  (bind: Binder, isParallel = false): Walker =>
  ([specs, ...body], outer) => {
    let scope = outer
    for (const spec of itemsOf(specs, outer)) {
      const [target = spec, ...values] = isPrefixed(spec) ? [] : spec.items
      const seen = isParallel ? outer : scope
      seen.walkBody(values)
      scope = bind(target, scope)
    }
    scope.walkBody(body)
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
      scope.walkCode(value ?? target)
      if (value) scope = bindLet(target, scope)
    }
    scope.walkBody(body)
  }

const walkRecursiveLet: Walker = ([specs, ...body], outer) => {
  const items = itemsOf(specs, outer)
  const scope = items.reduce((inner, spec) => bindLet(spec.items[0] ?? spec, inner), outer)
  scope.walkBody([...items.flatMap((spec) => spec.items.slice(1)), ...body])
}

const walkLambda: Walker = ([parameters, ...body], scope) => bindParameters(parameters, scope).walkBody(body)

/** The compiler makes a `let` of a function that is called where it is written. */
export function walkCalledLambda([, parameters, ...body]: Form[], scope: LispScope): void {
  bindParameters(parameters, scope, {isLet: true}).walkBody(body)
}

const walkLocalFunctions =
  (isRecursive: boolean): Walker =>
  ([specs, ...body], outer) => {
    const items = itemsOf(specs, outer)
    const scope = items.reduce((inner, spec) => inner.bind(spec.items[0], {space: 'function'}), outer)
    const seen = isRecursive ? scope : outer
    for (const [, ...rest] of items.map((spec) => spec.items)) {
      if (rest.length === 1) seen.walkBody(rest)
      else walkLambda(rest, seen)
    }
    scope.walkBody(body)
  }

/** As `dolist`, whose first item has the target and the values. */
const walkLoop =
  (bind: Binder): Walker =>
  ([spec, ...body], outer) => {
    const [target, sequence, ...result] = itemsOf(spec, outer)
    outer.walkCode(sequence)
    bind(target, outer).walkBody([...result, ...body])
  }

const walkDestructuring =
  (bind: Binder): Walker =>
  ([target, value, ...body], scope) => {
    scope.walkCode(value)
    bind(target, scope).walkBody(body)
  }

function walkEachClause(clauses: Form[], bind: Binder, scope: LispScope): void {
  for (const [pattern, ...body] of clauses.map((clause) => itemsOf(clause, scope))) bind(pattern, scope).walkBody(body)
}

/** As `pcase`: a value, then clauses that each start with a pattern. */
const walkClauses =
  (bind: Binder): Walker =>
  ([value, ...clauses], scope) => {
    scope.walkCode(value)
    walkEachClause(clauses, bind, scope)
  }

const bindNothing: Binder = (keys, scope) => {
  for (const key of keys?.type === 'list' ? keys.items : [keys]) scope.noteKey(key)
  return scope
}

const walkConditionCase: Walker = ([variable, form, ...handlers], scope) => {
  scope.walkCode(form)
  walkEachClause(handlers, bindNothing, scope.bind(variable))
}

const walkAssignments: Walker = (items, scope) => {
  for (const [index, item] of items.entries()) {
    if (index % 2 === 0) scope.noteName(item, 'variable')
    else scope.walkCode(item)
  }
}

const walkSlotAccess: Walker = ([object, slot, ...rest], scope) => {
  scope.walkCode(object)
  scope.noteName(slot, 'slot')
  scope.walkBody(rest)
}

const walkAllAsData: Walker = (items, scope) => {
  for (const item of items) scope.walkData(item)
}

const walkBackquote: Walker = ([template], scope) => {
  const isCode = scope.isInMacro && template !== undefined && headOf(template) !== ''
  if (isCode) scope.inBackquote().walkCode(template)
  else scope.inBackquote().walkData(template)
}

const walkDeclaration =
  (space: 'function' | 'variable'): Walker =>
  ([name], scope) =>
    scope.noteName(name, space)

const walkFunctionNames: Walker = (names, scope) => {
  for (const name of names) scope.noteName(name, 'function')
}

/** It gives a function something more, such as a setter. */
const walkCompanion: Walker = ([name, ...rest], scope) => {
  scope.noteName(name, 'function')
  if (rest.length === 1) scope.walkBody(rest)
  else walkLambda(rest, scope.inMacro())
}

/** For a form whose first item alone is not code. */
const walkAfter =
  (walkFirst: (first: Form | undefined, scope: LispScope) => void): Walker =>
  ([first, ...body], scope) => {
    walkFirst(first, scope)
    scope.walkBody(body)
  }

const walkThread: Walker = ([first, ...steps], scope) => {
  scope.walkCode(first)
  walkFunctionNames(steps, scope)
}

const walkNamedLet: Walker = ([name, ...rest], scope) =>
  walkLet(bindLet, true)(rest, scope.bind(name, {space: 'function'}))

const walkWithSlots: Walker = ([specs, object, ...body], outer) => {
  outer.walkCode(object)
  const bindSlot = (scope: LispScope, spec: Form): LispScope => {
    scope.noteName(spec.items[1], 'slot')
    return spec.type === 'symbol' ? bindNamesake(spec, scope) : scope.bind(spec.items[0])
  }
  itemsOf(specs, outer).reduce(bindSlot, outer).walkBody(body)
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
  ['pcase-lambda', ([patterns, ...body], scope) => bindPatterns(itemsOf(patterns, scope), scope).walkBody(body)],
  ['cl-flet', walkLocalFunctions(false)],
  ['cl-flet* cl-labels cl-macrolet', walkLocalFunctions(true)],
  [
    'dolist dotimes cl-dolist cl-dotimes seq-doseq dolist-with-progress-reporter dotimes-with-progress-reporter',
    walkLoop(bindLet),
  ],
  ['pcase-dolist', walkLoop(bindPattern)],
  ['cl-destructuring-bind', walkDestructuring((list, scope) => bindParameters(list, scope, {isLet: true}))],
  ['seq-let cl-multiple-value-bind', walkDestructuring(bindAll)],
  ['with-slots', walkWithSlots],
  ['pcase pcase-exhaustive', walkClauses(bindPattern)],
  ['cl-case cl-ecase cl-typecase cl-etypecase', walkClauses(bindNothing)],
  ['condition-case condition-case-unless-debug', walkConditionCase],
  ['cond', (clauses, scope) => scope.walkBody(clauses.flatMap((clause) => itemsOf(clause, scope)))],
  ['cl-loop', walkClLoop],
  ['setq setq-local setq-default setopt cl-psetq', walkAssignments],
  ['oref oset oref-default oset-default', walkSlotAccess],
  ['quote declare', walkAllAsData],
  ['`', walkBackquote],
  ['function declare-function', walkDeclaration('function')],
  ['gv-define-setter gv-define-expander cl-define-compiler-macro', walkCompanion],
  ['cl-callf cl-callf2 cl-return-from', walkAfter((name, scope) => scope.noteName(name, 'function'))],
  ['ignore-error with-suppressed-warnings', walkAfter((data, scope) => scope.walkData(data))],
  ['with-timeout', walkAfter((list, scope) => scope.walkBody(itemsOf(list, scope)))],
  ['gv-define-simple-setter', walkFunctionNames],
  ['thread-first thread-last -> ->> -some-> -some->>', walkThread],
  ['defvar', walkDeclaration('variable')],
]

export const SPECIAL_FORMS = new Map(
  WALKERS.flatMap(([names, walker]) => names.split(' ').map((name) => [name, walker])),
)
