import type {Node} from 'web-tree-sitter'
import {type Grammar, type Named, named} from './grammar.ts'

const TYPE_KINDS: Record<string, string> = {struct_type: 'struct', interface_type: 'interface'}

/** Outside of a group in parentheses, the keyword belongs to it. */
function nameSpec(spec: Node, kind: string): Named[] {
  const isGrouped = spec.parent?.children.some(({type}) => type === '(')
  const found = named(kind)(spec).filter(({name}) => name.text !== '_')
  return found.map((each) => ({...each, whole: isGrouped ? spec : (spec.parent ?? spec)}))
}

function nameMethod(method: Node): Named[] {
  const receiver = method.childForFieldName('receiver')?.descendantsOfType('type_identifier')[0]
  return named('method')(method).map((each) => ({...each, owner: receiver && [receiver.text]}))
}

export const go: Grammar = {
  definitions: {
    function_declaration: named('function'),
    method_declaration: nameMethod,
    method_elem: named('method'),
    field_declaration: named('field'),
    type_spec: (spec) => nameSpec(spec, TYPE_KINDS[spec.childForFieldName('type')?.type ?? ''] ?? 'type'),
    type_alias: (spec) => nameSpec(spec, 'type'),
    const_spec: (spec) => nameSpec(spec, 'constant'),
    var_spec: (spec) => nameSpec(spec, 'variable'),
  },
  regions: {
    comment: ['comment'],
    string: ['interpreted_string_literal', 'raw_string_literal', 'rune_literal'],
    function: ['function_declaration', 'method_declaration', 'func_literal'],
    import: ['import_declaration', 'package_clause'],
  },
}
