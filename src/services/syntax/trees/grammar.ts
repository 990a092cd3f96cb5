// The form of the rules for one language. They name the types of node of its tree-sitter grammar.
import type {Node} from 'web-tree-sitter'
import type {FlatDefinition, RegionKind, SyntaxFault} from '../model/model.ts'

/** One name that a node defines. */
export interface Named
  extends Pick<FlatDefinition, 'kind' | 'owner' | 'scopeName' | 'sharesDeclaration' | 'isDeclaration' | 'isUnlisted'> {
  name: Node
  /** What it is called, if that is not the text of `name`. */
  label?: string
  /** The node that is the whole definition, if it is not the one that the rule was given. */
  whole?: Node
  /** Its signature ends here. By default, that is the body of the node, or else the end of its first line. */
  body?: Node | null
  docstring?: string
  /** Where it ends, if that is after its node. */
  last?: Node
}

export type NodeRule = (node: Node) => Named[]

export interface Grammar {
  definitions: Record<string, NodeRule>
  /** Nodes that belong to the definition within them, such as an export. */
  wrappers?: string[]
  /** Nodes that belong to the definition after them, such as an attribute. */
  annotations?: string[]
  regions: Partial<Record<RegionKind, string[]>>
  /** Valid code that the grammar does not take, each with a stand-in of the same length that it does. */
  gaps?: [pattern: RegExp, standIn: (code: string) => string][]
  isDocstring?(node: Node): boolean
  /** For what the grammar takes and the language does not. */
  findMoreFaults?(root: Node): SyntaxFault[]
}

/** The rule for a node that has its name in a field. */
export const named =
  (kind: string, field = 'name'): NodeRule =>
  (node) => {
    const names = node.childrenForFieldName(field).filter(({isNamed}) => isNamed)
    return names.map((name) => ({name, kind, sharesDeclaration: names.length > 1}))
  }

/** The same for one of the declarators of a statement. Without others beside it, it is the whole statement. */
export function inStatement(declarator: Node, found: Named[]): Named[] {
  const statement = declarator.parent ?? declarator
  const isAlone = statement.namedChildren.filter(({type}) => type === declarator.type).length === 1
  return found.map((each) => (isAlone ? {...each, whole: statement} : {...each, sharesDeclaration: true}))
}

export const blank = (code: string): string => ' '.repeat(code.length)

/** By convention, a name in capitals is a constant's. */
export const kindOfValue = (name: Node): string => (/^_*[A-Z][A-Z\d_]*$/.test(name.text) ? 'constant' : 'variable')
