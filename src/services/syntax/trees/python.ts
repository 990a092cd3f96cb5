import type {Node} from 'web-tree-sitter'
import type {SyntaxFault} from '../model/model.ts'
import {blank, type Grammar, kindOfValue, type Named, type NodeRule, named} from './grammar.ts'

const statementsOf = (block: Node | null): Node[] => block?.namedChildren.filter(({isExtra}) => !isExtra) ?? []

const withDocstring =
  (kind: string): NodeRule =>
  (node) => {
    const first = statementsOf(node.childForFieldName('body'))[0]?.firstNamedChild
    const content =
      first?.type === 'string' ? first.namedChildren.find(({type}) => type === 'string_content') : undefined
    return named(kind)(node).map((each) => ({...each, docstring: content && dedent(content.text)}))
  }

function dedent(docstring: string): string {
  const indentation = /\n([ \t]*)\S/.exec(docstring)?.[1] ?? ''
  return docstring.replaceAll(`\n${indentation}`, '\n').trim()
}

function nameTargets(assignment: Node): Named[] {
  const target = assignment.childForFieldName('left')
  if (!target) return []
  const names = (target.type.includes('pattern') ? target.namedChildren : [target]).filter(
    ({type}) => type === 'identifier',
  )
  if (names.length === 0) return []
  const isChained = [assignment.parent, assignment.childForFieldName('right')].some(
    (each) => each?.type === 'assignment',
  )
  const sharesDeclaration = isChained || target.type !== 'identifier'
  return names.map((name) => ({name, kind: kindOfValue(name), sharesDeclaration, scopeName: null}))
}

function nameAlias(statement: Node): Named[] {
  const [name] = statement.childForFieldName('left')?.descendantsOfType('identifier') ?? []
  return name ? [{name, kind: 'type'}] : []
}

/** The grammar takes an empty block, and statements that do not line up. */
function findIndentationFaults(root: Node): SyntaxFault[] {
  return [root, ...root.descendantsOfType('block')].flatMap((block) => {
    const statements = statementsOf(block)
    if (block !== root && statements.length === 0)
      return {start: block.startIndex, end: block.startIndex, message: 'an indented block is expected'}
    const column = block === root ? 0 : statements[0]?.startPosition.column
    const astray = statements.find(
      ({startPosition: start}, index) =>
        start.column !== column && start.row > (statements[index - 1]?.endPosition.row ?? -1),
    )
    return astray ? {start: astray.startIndex, end: astray.startIndex, message: 'the indentation does not fit'} : []
  })
}

const findPrintStatements = (root: Node): SyntaxFault[] =>
  root
    .descendantsOfType('print_statement')
    .filter(({firstNamedChild}) => firstNamedChild?.type !== 'chevron')
    .map(({startIndex: start, endIndex: end}) => ({start, end, message: '`print` needs parentheses'}))

export const python: Grammar = {
  definitions: {
    function_definition: withDocstring('function'),
    class_definition: withDocstring('class'),
    assignment: nameTargets,
    type_alias_statement: nameAlias,
  },
  wrappers: ['decorated_definition'],
  gaps: [[/(?<=^[ \t]*(?:type|class|def) \w+\[[^\]\n]*) ?= ?\w+/gm, blank]],
  regions: {
    comment: ['comment'],
    string: ['string'],
    code: ['interpolation'],
    label: ['keyword_argument'],
    function: ['function_definition', 'lambda'],
    import: ['import_statement', 'import_from_statement'],
  },
  isDocstring: ({parent}) => parent?.type === 'expression_statement',
  findMoreFaults: (root) => [...findIndentationFaults(root), ...findPrintStatements(root)],
}
