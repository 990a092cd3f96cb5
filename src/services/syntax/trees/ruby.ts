import type {Node} from 'web-tree-sitter'
import {type Grammar, type Named, type NodeRule, named} from './grammar.ts'

/** As `class Outer::Inner`. */
const withScope =
  (kind: string): NodeRule =>
  (node) => {
    const parts = node.childForFieldName('name')?.descendantsOfType('constant') ?? []
    const name = parts.pop()
    return name ? [{name, kind, owner: parts.map(({text}) => text)}] : []
  }

/** A call around it, as in `private def name`, belongs to it. */
function nameMethod(method: Node): Named[] {
  const {parent} = method
  const whole = parent?.type === 'argument_list' ? (parent.parent ?? method) : method
  return named(parent?.type === 'program' ? 'function' : 'method')(method).map((each) => ({...each, whole}))
}

function nameConstant(assignment: Node): Named[] {
  const name = assignment.childForFieldName('left')
  return name?.type === 'constant' ? [{name, kind: 'constant', last: lastHeredocOf(assignment)}] : []
}

/** The text of a heredoc follows the statement that opens it. */
function lastHeredocOf(node: Node): Node | undefined {
  const next = node.nextSibling ?? node.parent?.nextSibling
  return next?.type === 'heredoc_body' ? (lastHeredocOf(next) ?? next) : undefined
}

function nameAttributes(call: Node): Named[] {
  if (!/^attr_(reader|writer|accessor)$/.test(call.childForFieldName('method')?.text ?? '')) return []
  const names = call.descendantsOfType('simple_symbol')
  return names.map((name) => ({name, label: name.text.slice(1), kind: 'property', sharesDeclaration: names.length > 1}))
}

export const ruby: Grammar = {
  definitions: {
    class: withScope('class'),
    module: withScope('module'),
    method: nameMethod,
    singleton_method: nameMethod,
    assignment: nameConstant,
    call: nameAttributes,
  },
  regions: {
    comment: ['comment'],
    string: ['string', 'heredoc_body', 'regex', 'subshell', 'string_array'],
    code: ['interpolation'],
    function: ['method', 'singleton_method', 'lambda'],
  },
}
