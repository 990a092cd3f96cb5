import type {Node} from 'web-tree-sitter'
import {type Grammar, inStatement, type Named, named} from './grammar.ts'

const KINDS_OF_VARIABLES: Record<string, string> = {field_declaration: 'field', constant_declaration: 'constant'}

function nameField(declarator: Node): Named[] {
  const kind = KINDS_OF_VARIABLES[declarator.parent?.type ?? '']
  return kind ? inStatement(declarator, named(kind)(declarator)) : []
}

export const java: Grammar = {
  definitions: {
    class_declaration: named('class'),
    record_declaration: named('class'),
    interface_declaration: named('interface'),
    annotation_type_declaration: named('interface'),
    annotation_type_element_declaration: named('method'),
    enum_declaration: named('enum'),
    enum_constant: named('enum_member'),
    method_declaration: named('method'),
    constructor_declaration: named('constructor'),
    compact_constructor_declaration: named('constructor'),
    variable_declarator: nameField,
  },
  regions: {
    comment: ['line_comment', 'block_comment'],
    string: ['string_literal', 'character_literal'],
    function: ['method_declaration', 'constructor_declaration', 'lambda_expression'],
    import: ['import_declaration'],
  },
}
