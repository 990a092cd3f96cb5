import type {Node} from 'web-tree-sitter'
import {toSignature} from '../model/model.ts'
import {blank, type Grammar, type Named, named} from './grammar.ts'

/** The members of `impl Shape for Square` are called as `Square::area`. */
function nameImplementation(block: Node): Named[] {
  const type = block.childForFieldName('type')
  const keyword = block.children.find((child) => child.type === 'impl')
  if (!type || !keyword) return []
  const trait = block.childForFieldName('trait')
  const label = toSignature(`impl ${trait ? `${trait.text} for ` : ''}${type.text}`)
  const scopeName = type.descendantsOfType('type_identifier')[0]?.text ?? type.text
  return [{name: keyword, label, kind: 'impl', scopeName}]
}

export const rust: Grammar = {
  definitions: {
    function_item: named('function'),
    function_signature_item: named('function'),
    struct_item: named('struct'),
    union_item: named('struct'),
    field_declaration: named('field'),
    enum_item: named('enum'),
    enum_variant: named('enum_member'),
    trait_item: named('interface'),
    impl_item: nameImplementation,
    type_item: named('type'),
    associated_type: named('type'),
    const_item: named('constant'),
    static_item: named('constant'),
    mod_item: named('module'),
    macro_definition: named('macro'),
  },
  annotations: ['attribute_item'],
  gaps: [[/\bsafe(?= (fn|static) )/g, blank]],
  regions: {
    comment: ['line_comment', 'block_comment'],
    string: ['string_literal', 'raw_string_literal', 'char_literal'],
    function: ['function_item', 'closure_expression'],
    import: ['use_declaration'],
  },
}
