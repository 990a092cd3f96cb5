// C and C++.
import type {Node} from 'web-tree-sitter'
import {type Grammar, type Named, type NodeRule, named} from './grammar.ts'

const TYPE_KINDS: Record<string, string> = {
  struct_specifier: 'struct',
  union_specifier: 'struct',
  class_specifier: 'class',
  enum_specifier: 'enum',
}

interface Declared {
  name: Node
  owner: string[]
  isFunction: boolean
}

/** Goes down a declarator such as `*Shape::make(int)` to its name. A pointer to a function is no function. */
function unwrap(node: Node, owner: string[] = [], isFunction = false): Declared {
  if (node.type === 'operator_cast') return {name: node, owner, isFunction: true}
  const scope = node.childForFieldName('scope')
  const qualified = node.childForFieldName('name')
  if (qualified) return unwrap(qualified, scope ? [...owner, withoutArguments(scope)] : owner, isFunction)
  const inner = node.type.endsWith('declarator') && (node.childForFieldName('declarator') ?? node.namedChildren[0])
  if (!inner) return {name: node, owner, isFunction}
  const staysFunction = isFunction && node.type === 'parenthesized_declarator'
  return unwrap(inner, owner, node.type === 'function_declarator' || staysFunction)
}

const withoutArguments = (type: Node): string => (type.childForFieldName('name') ?? type).text

function nameDeclarators(node: Node, kindOf: (declared: Declared) => string): Named[] {
  const all = node.childrenForFieldName('declarator').map((declarator) => unwrap(declarator))
  return all.map((declared) => {
    const {name, owner} = declared
    const label = name.type === 'operator_cast' ? name.text.replace(/\s*\(.*/s, '') : undefined
    return {
      name,
      label,
      owner,
      kind: kindOf(declared),
      sharesDeclaration: all.length > 1,
      isDeclaration: declared.isFunction && !node.childForFieldName('body'),
    }
  })
}

function kindOfFunction({name, owner}: Declared): string {
  if (owner.length === 0) return 'function'
  return owner.at(-1) === name.text ? 'constructor' : 'method'
}

const nameDeclared =
  (plainKind: string): NodeRule =>
  (node) =>
    nameDeclarators(node, (declared) => (declared.isFunction ? kindOfFunction(declared) : plainKind))

/** Within a function, `Lock lock(mutex)` looks like the declaration of one. */
const nameDeclaration: NodeRule = (node) =>
  node.parent?.type === 'compound_statement' ? [] : nameDeclared('variable')(node)

/** It stands for the struct that it defines, unless that has a name of its own. */
function nameTypedef(typedef: Node): Named[] {
  const type = typedef.childForFieldName('type')
  const kind = type && !type.childForFieldName('name') ? TYPE_KINDS[type.type] : undefined
  return nameDeclarators(typedef, () => kind ?? 'type').map((each) => (kind ? each : {...each, scopeName: null}))
}

/** Without a body, it only names a type. */
function nameType(specifier: Node): Named[] {
  const name = specifier.childForFieldName('name')
  if (!name || !specifier.childForFieldName('body')) return []
  const sharesDeclaration = Boolean(specifier.parent?.childForFieldName('declarator'))
  return [{...unwrap(name), kind: TYPE_KINDS[specifier.type] ?? 'type', sharesDeclaration}]
}

function nameNamespace(namespace: Node): Named[] {
  const parts = namespace.childForFieldName('name')?.descendantsOfType('namespace_identifier') ?? []
  const name = parts.pop()
  return name ? [{name, kind: 'namespace', owner: parts.map(({text}) => text)}] : []
}

/** One without a value is a flag, as in the guard of a header. */
const nameMacro: NodeRule = (node) =>
  named('macro')(node).map((each) => ({...each, isUnlisted: !node.childForFieldName('value')}))

export const c: Grammar = {
  definitions: {
    function_definition: (node) => nameDeclarators(node, kindOfFunction),
    declaration: nameDeclaration,
    field_declaration: nameDeclared('field'),
    type_definition: nameTypedef,
    ...Object.fromEntries(Object.keys(TYPE_KINDS).map((type) => [type, nameType])),
    enumerator: named('enum_member'),
    alias_declaration: named('type'),
    concept_definition: named('type'),
    namespace_definition: nameNamespace,
    preproc_def: nameMacro,
    preproc_function_def: named('macro'),
  },
  wrappers: ['template_declaration', 'linkage_specification'],
  regions: {
    comment: ['comment'],
    string: ['string_literal', 'raw_string_literal', 'char_literal', 'system_lib_string'],
    function: ['function_definition', 'lambda_expression'],
  },
}
