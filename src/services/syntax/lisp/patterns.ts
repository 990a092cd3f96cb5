// What binds local names: a symbol, an argument list, or a pattern. Each function returns the scope within the bindings.
import {type Form, headOf, isPrefixed} from './reader.ts'
import type {LispScope} from './scope.ts'

export type Binder = (target: Form | undefined, scope: LispScope) => LispScope

/** The items of a list that is written out. In a macro's template, it may be computed instead. */
export function itemsOf(list: Form | undefined, scope: LispScope): Form[] {
  if (list && !isPrefixed(list)) return list.items
  scope.walkCode(list)
  return []
}

export const bindLet: Binder = (target, scope) => scope.bind(target, {isLet: true})

/** Binds each name in a list of any depth. */
export const bindAll: Binder = (target, scope) =>
  target && target.items.length > 0 && !isPrefixed(target)
    ? target.items.reduce((inner, item) => bindAll(item, inner), scope)
    : bindLet(target, scope)

/** For a variable that is named after a slot or a keyword, and so cannot be renamed by itself. */
export function bindNamesake(target: Form, scope: LispScope): LispScope {
  const inner = scope.bind(target)
  inner.noteUnknown(target)
  return inner
}

/**
 * Takes the argument lists of cl-lib too. For a method, the second item of an argument is its type. From the first one that
 * a macro must take apart or give a default, it binds them by `let`.
 */
export function bindParameters(
  list: Form | undefined,
  outer: LispScope,
  {isMethod = false, isLet = false} = {},
): LispScope {
  let scope = outer
  let section = ''
  let bindsByLet = isLet
  for (const parameter of itemsOf(list, outer)) {
    const [first = parameter, second, supplied] = isPrefixed(parameter) ? [] : parameter.items
    bindsByLet ||= (first !== parameter && !isMethod) || section === '&key' || section === '&aux'
    if (parameter.name.startsWith('&')) section = parameter.name
    else if (section === '&context') scope.walkData(parameter)
    else if (section === '' && first !== parameter && !isMethod) scope = bindParameters(parameter, scope, {isLet: true})
    else {
      if (section === '') scope.walkData(second)
      else scope.walkCode(second)
      if (section === '&key' && first.type === 'symbol') scope = bindNamesake(first, scope)
      else scope = first.type === 'symbol' ? scope.bind(first, {isLet: bindsByLet}) : bindAll(first, scope)
      scope = bindLet(supplied, scope)
    }
  }
  return scope
}

export const bindPattern: Binder = (pattern, scope) => {
  if (pattern?.type !== 'list') return bindLet(pattern, scope)
  const [, first, ...others] = pattern.items
  switch (headOf(pattern)) {
    case '`':
      return bindTemplate(first, scope)
    case 'pred':
    case 'app':
      scope.noteName(headOf(first ?? pattern) === 'not' ? first?.items[1] : first, 'function')
      return bindPatterns(others, scope)
    case 'guard':
      scope.walkCode(first)
      return scope
    case 'let':
      scope.walkBody(others)
      return bindPattern(first, scope)
    case 'or':
      return bindAlternatives(pattern.items.slice(1), scope)
    case 'and':
    case 'seq':
      return bindPatterns(pattern.items.slice(1), scope)
    case 'cl-struct':
      scope.noteName(first, 'type')
      return bindSlots(others, scope)
    case 'eieio':
    case 'map':
      return bindSlots(pattern.items.slice(1), scope)
    case 'quote':
      scope.noteKey(first)
      return scope
    default:
      scope.walkData(pattern)
      return scope
  }
}

export const bindPatterns = (patterns: Form[], scope: LispScope): LispScope =>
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
  if (template.type === 'symbol') scope.noteKey(template)
  return template.items.reduce((inner, item) => bindTemplate(item, inner), scope)
}

/** Each is a name, or a list of a slot and a pattern. */
const bindSlots = (slots: Form[], scope: LispScope): LispScope =>
  slots.reduce((inner, slot) => {
    if (slot.type === 'symbol') return bindNamesake(slot, inner)
    if (slot.items[0]) inner.note(slot.items[0], ['slot'], 'form')
    return bindPattern(slot.items[1], inner)
  }, scope)
