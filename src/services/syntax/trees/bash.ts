import type {Node} from 'web-tree-sitter'
import {blank, type Grammar, inStatement, kindOfValue, type Named, named} from './grammar.ts'

/** Only one at the top of the script counts. Any other belongs to a branch, a loop or a single command. */
function nameVariable(assignment: Node): Named[] {
  const name = assignment.childForFieldName('name')
  const {parent} = assignment
  if (name?.type !== 'variable_name') return []
  const found = [{name, kind: kindOfValue(name)}]
  if (parent?.type === 'program') return found
  return parent?.type === 'declaration_command' && parent.parent?.type === 'program'
    ? inStatement(assignment, found)
    : []
}

export const bash: Grammar = {
  definitions: {function_definition: named('function'), variable_assignment: nameVariable},
  gaps: [[/(?<=\(\([^()\n]*)\b\d+#(?=\$)/g, blank]],
  regions: {
    comment: ['comment'],
    string: ['string', 'raw_string', 'ansi_c_string', 'heredoc_body', 'heredoc_end'],
    code: ['command_substitution', 'simple_expansion', 'expansion'],
    function: ['function_definition'],
  },
}
