// The languages that tree-sitter parses. A `Grammar` says what the nodes of one language mean, and this file applies it.
// parser.ts loads the parser and the compiled grammars, and each other file has the rules for one language.
import type {Node} from 'web-tree-sitter'
import {clip} from '../../../base/wording.ts'
import {lineStartOf} from '../../text/line-ends.ts'
import type {GrammarName} from '../model/languages.ts'
import {
  climberOver,
  type FlatDefinition,
  type Region,
  type RegionKind,
  type SyntaxFault,
  startsItsLine,
  type TextRange,
  toSignature,
  VALUE_KINDS,
} from '../model/model.ts'
import {bash} from './bash.ts'
import {c} from './c.ts'
import {go} from './go.ts'
import type {Grammar, Named} from './grammar.ts'
import {java} from './java.ts'
import {readTree} from './parser.ts'
import {python} from './python.ts'
import {ruby} from './ruby.ts'
import {rust} from './rust.ts'
import {typescript} from './typescript.ts'

const GRAMMARS: Record<GrammarName, Grammar> = {
  ...{typescript, tsx: typescript, javascript: typescript},
  ...{python, go, rust, c, cpp: c, java, ruby, bash},
}

/** These are about the file, and not about the definition below them. */
const COMMENT_OF_FILE = /^(#!|\/[/*]!)/

const TRAILING_COMMENT = /\s(#|\/\/) [^"'\n]*$/gm

export const findTreeDefinitions = (name: GrammarName, text: string): Promise<FlatDefinition[]> =>
  parse(name, text, (root) => definitionsIn(root, GRAMMARS[name], text))

export const findTreeRegions = (name: GrammarName, text: string): Promise<Region[]> =>
  parse(name, text, (root) => regionsIn(root, GRAMMARS[name], text))

export const findTreeFaults = (name: GrammarName, text: string): Promise<SyntaxFault[]> =>
  parse(name, text, (root) =>
    [...faultsIn(root), ...(GRAMMARS[name].findMoreFaults?.(root) ?? [])].sort((a, b) => a.start - b.start),
  )

/** A text that does not parse is tried again with the gaps of its grammar bridged. */
async function parse<Result>(name: GrammarName, text: string, read: (root: Node) => Result): Promise<Result> {
  const bridge = (): string =>
    (GRAMMARS[name].gaps ?? []).reduce((code, [pattern, standIn]) => code.replace(pattern, standIn), text)
  const first = await readTree(name, text, (root) => {
    const bridged = root.hasError ? bridge() : text
    return bridged === text ? {result: read(root), bridged: undefined} : {bridged}
  })
  return first.bridged === undefined ? first.result : readTree(name, first.bridged, read)
}

const rangeOf = ({startIndex, endIndex}: Node): TextRange => ({start: startIndex, end: endIndex})

function definitionsIn(root: Node, grammar: Grammar, text: string): FlatDefinition[] {
  const {definitions: rules, regions, wrappers = [], annotations: annotationTypes = []} = grammar
  const {comment: commentTypes = [], function: functionTypes = []} = regions
  const nodes = root.descendantsOfType([...Object.keys(rules), ...functionTypes, ...commentTypes, ...annotationTypes])
  const rangesOfType = (types: string[]): TextRange[] => nodes.filter(({type}) => types.includes(type)).map(rangeOf)
  const annotations = rangesOfType(annotationTypes)
  const comments = rangesOfType(commentTypes).filter(
    ({start}) => startsItsLine(text, start) && !COMMENT_OF_FILE.test(text.slice(start, start + 3)),
  )
  const climbAnnotations = climberOver(annotations, text)
  const climbComments = climberOver([...comments, ...annotations], text)

  const found: FlatDefinition[] = []
  /** The ends of the functions and classes that are open, and which of the two each is. */
  const scopes: {end: number; isFunction: boolean}[] = []
  for (const node of nodes) {
    scopes.length = scopes.findLastIndex(({end}) => node.startIndex < end) + 1
    const isLocal = scopes.at(-1)?.isFunction === true
    const names = (rules[node.type]?.(node) ?? []).filter(({name}) => !name.isMissing)
    for (const named of names.filter(({kind}) => !(isLocal && VALUE_KINDS.includes(kind)))) {
      const {name, label = name.text, kind, owner, scopeName, sharesDeclaration, isDeclaration, docstring} = named
      const whole = outermost(named.whole ?? node, wrappers)
      const start = climbAnnotations(whole.startIndex)
      found.push({
        name: label,
        kind,
        owner,
        scopeName,
        sharesDeclaration,
        isDeclaration,
        docstring,
        // A method of an object that a function makes is a callback too.
        isUnlisted: named.isUnlisted || (isLocal && kind === 'method'),
        nameStart: name.startIndex + Math.max(0, name.text.indexOf(label)),
        start,
        end: endOf(named.last ?? whole),
        isUnsure: isCutShort(whole) || undefined,
        commentStart: climbComments(start),
        signature: signatureOf(node, named, whole, text),
      })
    }
    const isFunction = functionTypes.includes(node.type)
    if (isFunction || names.some(({kind}) => kind === 'class')) scopes.push({end: node.endIndex, isFunction})
  }
  return found
}

const endOf = ({startIndex, text}: Node): number => startIndex + text.trimEnd().length

/** Whether the parser has lost track of its brackets, within it. */
function isCutShort(node: Node): boolean {
  const isLost = (each: Node): boolean =>
    each.isMissing
      ? /^[)\]}]$|^end$/.test(each.type)
      : each.hasError && (spansLines(each) || each.children.some(isLost))
  const spansLines = ({isError, startPosition, endPosition}: Node): boolean =>
    isError && endPosition.row > startPosition.row
  return isLost(node)
}

function outermost(node: Node, wrappers: string[]): Node {
  const parent = wrappers.length > 0 ? node.parent : null
  return parent && wrappers.includes(parent.type) ? outermost(parent, wrappers) : node
}

/** From the line of its name, which leaves out decorators, up to its body. */
function signatureOf(
  node: Node,
  {name, body = node.childForFieldName('body')}: Named,
  whole: Node,
  text: string,
): string {
  const start = Math.max(whole.startIndex, lineStartOf(text, name.startIndex))
  const lineEnd = text.indexOf('\n', name.endIndex)
  // A comment can stand between the head and the body.
  const head = body?.previousSibling
  const end = body ? endOfHead(head) : Math.min(whole.endIndex, lineEnd === -1 ? text.length : lineEnd)
  const code = text.slice(start, Math.max(end, name.endIndex)).replace(TRAILING_COMMENT, '')
  return toSignature(code).replace(/\s*(=?\s*[{([<]|[:;,=]|=>)$/, '')
}

const endOfHead = (last: Node | null | undefined): number =>
  last?.isExtra ? endOfHead(last.previousSibling) : (last?.endIndex ?? 0)

function regionsIn(root: Node, grammar: Grammar, text: string): Region[] {
  const kinds = new Map(
    Object.entries(grammar.regions).flatMap(([kind, types]) => types.map((type) => [type, kind as RegionKind])),
  )
  // A keyword can have the name of a type of node, as TypeScript's `string` has.
  const nodes = root.descendantsOfType([...kinds.keys()]).filter(({isNamed}) => isNamed)
  return nodes.map((node) => {
    const kind = kinds.get(node.type) ?? 'code'
    if (kind === 'label')
      return {kind, ...rangeOf(node.childForFieldName('name') ?? node.childForFieldName('key') ?? node)}
    if (kind === 'string' && grammar.isDocstring?.(node)) return {kind: 'docstring', ...rangeOf(node)}
    if (!node.type.startsWith('heredoc')) return {kind, ...rangeOf(node)}
    // The indentation of its first line is part of it.
    return {kind, start: text.lastIndexOf('\n', node.startIndex), end: node.endIndex}
  })
}

/** Of errors within errors, the innermost is nearest to the cause. */
function faultsIn(root: Node): SyntaxFault[] {
  const faults: SyntaxFault[] = []
  const pending = root.hasError ? [root] : []
  for (let node = pending.pop(); node; node = pending.pop()) {
    const faulty = node.children.filter(({hasError, isMissing}) => hasError || isMissing)
    pending.push(...faulty)
    if (node.isMissing)
      faults.push({...rangeOf(node), message: `${node.isNamed ? 'a name or a value' : quote(node.type)} is missing`})
    else if (node.isError && faulty.length === 0) faults.push({...rangeOf(node), message: describeError(node)})
  }
  return faults
}

const quote = (code: string): string => `\`${clip(code, 40)}\``

function describeError({startPosition, endPosition, text}: Node): string {
  if (startPosition.row === endPosition.row) return `${quote(text)} is not expected`
  return `lines ${startPosition.row + 1}-${endPosition.row + 1} cannot be parsed`
}
