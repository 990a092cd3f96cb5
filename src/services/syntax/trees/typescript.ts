// TypeScript, TSX and JavaScript.
import type {Node} from 'web-tree-sitter'
import {blank, type Grammar, inStatement, type Named, type NodeRule, named} from './grammar.ts'

const FUNCTION_VALUES = ['arrow_function', 'function_expression', 'generator_function']

/** A variable elsewhere belongs to a block or a loop. */
const PLACES_OF_GLOBALS = ['program', 'export_statement', 'ambient_declaration']
const NAMESPACES = ['internal_module', 'module', 'ambient_declaration']

const unquote = ({text}: Node): string => text.replace(/^(["'])(.*)\1$/, '$2')

const namedOrQuoted =
  (kind: string): NodeRule =>
  (node) =>
    named(kind)(node).map((each) => ({...each, label: unquote(each.name)}))

/** A name whose value is a function or a class counts as one. */
function withValue(name: Node, value: Node | null, plainKind: string): Named {
  const label = unquote(name)
  const body = value?.childForFieldName('body')
  if (value?.type === 'class') return {name, label, kind: 'class', body}
  return FUNCTION_VALUES.includes(value?.type ?? '')
    ? {name, label, kind: 'function', body}
    : {name, label, kind: plainKind}
}

function nameVariables(declarator: Node): Named[] {
  const pattern = declarator.childForFieldName('name')
  const value = declarator.childForFieldName('value')
  const place = declarator.parent?.parent
  if (!pattern || !place || value?.childForFieldName('function')?.text === 'require') return []
  const found =
    pattern.type === 'identifier'
      ? [withValue(pattern, value, 'variable')]
      : namesInPattern(pattern).map((name) => ({name, kind: 'variable', sharesDeclaration: true}))
  const isGlobal = PLACES_OF_GLOBALS.includes(place.type) || NAMESPACES.includes(place.parent?.type ?? '')
  return inStatement(declarator, isGlobal ? found : found.filter(({kind}) => kind !== 'variable'))
}

function namesInPattern(pattern: Node | null): Node[] {
  if (!pattern) return []
  if (pattern.type.includes('identifier')) return [pattern]
  const part = pattern.childForFieldName('value') ?? pattern.childForFieldName('left')
  return part ? namesInPattern(part) : pattern.namedChildren.flatMap(namesInPattern)
}

function nameField(field: Node): Named[] {
  const name = field.childForFieldName('name') ?? field.childForFieldName('property')
  return name ? [withValue(name, field.childForFieldName('value'), 'property')] : []
}

/** As `exports.greet = function () {}` and `Shape.prototype.area = …`. */
function nameAssignedFunction(assignment: Node): Named[] {
  const target = assignment.childForFieldName('left')
  const name = target?.childForFieldName('property')
  const statement = assignment.parent
  if (!name || statement?.type !== 'expression_statement') return []
  const found = withValue(name, assignment.childForFieldName('right'), 'variable')
  const object = target?.childForFieldName('object')?.text ?? ''
  const className = /^([\w$]+)\.prototype$/.exec(object)?.[1]
  if (found.kind === 'variable') return []
  if (className) return [{...found, kind: 'method', owner: [className], whole: statement}]
  // Within a function, it is a callback, such as `socket.onclose`.
  return [{...found, whole: statement, isUnlisted: statement.parent?.type !== 'program'}]
}

function nameDefaultExport(statement: Node): Named[] {
  const keyword = statement.children.find(({type}) => type === 'default')
  const found = keyword && withValue(keyword, statement.childForFieldName('value'), 'variable')
  return found && found.kind !== 'variable' ? [found] : []
}

function nameKey(pair: Node): Named[] {
  const key = pair.childForFieldName('key')
  const found = key && withValue(key, pair.childForFieldName('value'), 'property')
  return found?.kind === 'function' ? [{...found, kind: 'method', isUnlisted: true}] : []
}

const nameMethod: NodeRule = (node) =>
  namedOrQuoted('method')(node).map((each) => (each.label === 'constructor' ? {...each, kind: 'constructor'} : each))

/** The members of a type that has no name, as in a parameter, are no definitions. */
const inNamedType =
  (rule: NodeRule): NodeRule =>
  (node) =>
    /^(interface|type_alias|(abstract_)?class)_declaration$/.test(node.parent?.parent?.type ?? '') ? rule(node) : []

export const typescript: Grammar = {
  definitions: {
    function_declaration: named('function'),
    generator_function_declaration: named('function'),
    function_signature: (node) => named('function')(node).map((each) => ({...each, isDeclaration: true})),
    class_declaration: named('class'),
    abstract_class_declaration: named('class'),
    interface_declaration: named('interface'),
    type_alias_declaration: named('type'),
    enum_declaration: named('enum'),
    enum_body: (body) => named('enum_member')(body).map(({name, kind}) => ({name, kind, whole: name})),
    enum_assignment: namedOrQuoted('enum_member'),
    internal_module: named('namespace'),
    module: namedOrQuoted('module'),
    method_definition: nameMethod,
    abstract_method_signature: nameMethod,
    method_signature: inNamedType(nameMethod),
    property_signature: inNamedType(namedOrQuoted('property')),
    public_field_definition: nameField,
    field_definition: nameField,
    variable_declarator: nameVariables,
    assignment_expression: nameAssignedFunction,
    export_statement: nameDefaultExport,
    pair: nameKey,
  },
  wrappers: ['export_statement', 'ambient_declaration'],
  annotations: ['decorator'],
  gaps: [
    // A generic call signature is taken for the type arguments of the line before it.
    [/(?<=[\w>\])]\r?\n(?:\s*(?:\/\/.*|\/?\*.*)\r?\n)*[ \t]*)[ \t](?=<\s*\w+(?: extends | = |,|>\())/g, () => ';'],
    [/(?<=^export )type(?= \*)/gm, blank],
    [/(?<=[<,] ?)(in out|in|out)(?= [A-Z]\w*(,|>| extends))/g, blank],
    [/\bimport\((["'])[^"'\n]*\1\)(?=\.[A-Z])/g, (code) => '_'.repeat(code.length)],
    [/(?<=>[^<>{}=\n]*)&(?= [^<>{}=\n]*<\/)/g, blank],
  ],
  regions: {
    comment: ['comment', 'hash_bang_line'],
    string: ['string', 'template_string', 'template_literal_type', 'regex', 'jsx_text'],
    code: ['template_substitution', 'template_type'],
    label: ['pair', 'property_signature'],
    function: [...FUNCTION_VALUES, 'function_declaration', 'generator_function_declaration', 'method_definition'],
    import: ['import_statement', 'export_clause'],
  },
}
