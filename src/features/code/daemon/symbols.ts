// The symbols of one file, in one form whatever the server's.
import type {DocumentSymbol, SymbolInformation} from 'vscode-languageserver-protocol'
import {clip} from '../../../base/wording.ts'
import {occurrencesOf, SYMBOL_KINDS, segmentsOf} from '../languages/names.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import type {SymbolInfo} from '../protocol/findings.ts'
import {ifRefusedUse} from './failures.ts'
import type {Session} from './session.ts'
import type {Source, Span} from './source.ts'
import {statementEnd} from './syntax.ts'

export const CALLABLE_KINDS = ['function', 'method', 'constructor']
const VALUE_KINDS = ['variable', 'constant', 'property', 'field']

/** Some servers list what a file imports among what it defines. */
const IMPORT = /^(?:import|from)\s(?:[^;\n{(]|\{[^}]*\}|\([^)]*\))*/gm

export interface SymbolNode extends Span {
  name: string
  namePath: string[]
  kind: string
  /** Where its name stands. */
  at: Span
  parent: SymbolNode | undefined
  depth: number
}

const cache = new WeakMap<Source, {spec: ServerSpec; symbols: SymbolNode[]}>()

/** Each symbol comes before those within it. The local variables of functions are left out. */
export async function symbolsOf(session: Session, source: Source): Promise<SymbolNode[]> {
  const cached = cache.get(source)
  if (cached?.spec === session.spec) return cached.symbols
  await session.show([source])
  const answer = await session.request<(DocumentSymbol | SymbolInformation)[] | null>('textDocument/documentSymbol', {
    textDocument: {uri: source.uri},
  })
  const imports = [...source.text.matchAll(IMPORT)].map(({index, 0: text}) => [index, index + text.length] as const)
  const flat = flatten(answer ?? [])
    .map((symbol) => toNode(session, source, symbol))
    .filter(({at}) => !imports.some(([start, end]) => start <= at.start && at.start < end))
    .sort((a, b) => a.start - b.start || b.end - a.end)
  const symbols = nest(flat)
  cache.set(source, {spec: session.spec, symbols})
  return symbols
}

type FlatSymbol = Pick<DocumentSymbol, 'name' | 'kind' | 'range' | 'selectionRange'>

const flatten = (symbols: (DocumentSymbol | SymbolInformation)[]): FlatSymbol[] =>
  symbols.flatMap((symbol) =>
    'location' in symbol
      ? {...symbol, range: symbol.location.range, selectionRange: symbol.location.range}
      : [symbol, ...flatten(symbol.children ?? [])],
  )

/** A server describes a function that has no name, for instance as `describe("a.b") callback`. */
export const isDescription = (name: string): boolean => /[\s"'`]/.test(name)

function toNode(session: Session, source: Source, {name: label, kind, range, selectionRange}: FlatSymbol): SymbolNode {
  const bare = label.replace(/^\([gs]et\) /, '')
  const namePath = isDescription(bare) ? [bare] : segmentsOf(bare.replace(/<[^<>]*>|\[[^\]]*\]/g, '') || bare)
  const name = namePath.at(-1) ?? label
  const selection = session.spanOf(source, selectionRange)
  const start =
    selection.start + (occurrencesOf(name, source.text.slice(selection.start, selection.end), session.spec)[0] ?? 0)
  const whole = session.spanOf(source, range)
  const given = source.text.slice(whole.start, whole.end).trimEnd()
  // For a variable, some servers give only the range of its name.
  const end = given === name ? statementEnd(source.text, whole.start) : whole.start + given.length
  return {
    ...whole,
    end,
    name,
    namePath,
    kind: SYMBOL_KINDS[kind - 1] ?? 'symbol',
    at: {source, start, end: start + name.length},
    parent: undefined,
    depth: 1,
  }
}

/** Nests the symbols by their ranges, since not every server gives a tree. */
function nest(symbols: SymbolNode[]): SymbolNode[] {
  const open: SymbolNode[] = []
  for (const symbol of symbols) {
    const enclosesSymbol = ({start, end, at, kind}: SymbolNode): boolean =>
      symbol.end <= end &&
      (VALUE_KINDS.includes(kind)
        ? at.end < symbol.start && /[({[]/.test(symbol.source.text.slice(at.end, symbol.start))
        : start < symbol.start || symbol.end < end)
    while (open.length > 0 && !enclosesSymbol(open.at(-1) as SymbolNode)) open.pop()
    const parent = open.at(-1)
    if (parent) {
      symbol.parent = parent
      symbol.depth = parent.depth + 1
      symbol.namePath = [...parent.namePath, ...symbol.namePath]
    }
    open.push(symbol)
  }
  const isFunction = (symbol: SymbolNode): boolean => CALLABLE_KINDS.includes(symbol.kind) || holdsFunction(symbol)
  const isLocal = (symbol: SymbolNode): boolean =>
    symbol.parent !== undefined &&
    (isLocal(symbol.parent) ||
      (isFunction(symbol.parent) && VALUE_KINDS.includes(symbol.kind) && !holdsFunction(symbol)))
  return symbols.filter((symbol) => !isLocal(symbol))
}

/** Whether its value is a function, as in `const greet = () => …`. */
const holdsFunction = ({source, at, end, kind}: SymbolNode): boolean =>
  VALUE_KINDS.includes(kind) &&
  /^[^=\n]*=\s*(async\s*)?(function\b|\w+\s*=>|(<[^(]*>)?\((?:[^()]|\([^()]*\))*\)[^=;\n]*=>)/.test(
    source.text.slice(at.end, Math.min(end, at.end + 500)),
  )

/** The symbol that a name stands for, unless that is a local variable or the like. */
export async function symbolAt(session: Session, at: Span): Promise<SymbolNode | undefined> {
  const declaredAt = async ({source, start}: Span): Promise<SymbolNode | undefined> =>
    handlesFile(session.spec, source.path)
      ? (await symbolsOf(session, source)).find((symbol) => symbol.at.start === start)
      : undefined
  const own = await declaredAt(at)
  if (own) return own
  const [definition] = await session.spansAt('textDocument/definition', at).catch(ifRefusedUse([]))
  return definition && declaredAt(definition)
}

/** The innermost symbol around a place, other than one whose name stands there. */
export function enclosingName(symbols: SymbolNode[], offset: number): string | null {
  const path = symbols.findLast(({start, end, at}) => start <= offset && offset < end && at.start !== offset)?.namePath
  if (!path) return null
  const named = path.filter((name) => !isDescription(name))
  return named.length > 0 ? named.join('/') : clip(path.at(-1)?.replace(/ callback$/, '') ?? '', 50)
}

export function infoOf(symbol: SymbolNode): SymbolInfo {
  const {source, name, namePath, start, end, at} = symbol
  const {path, line, column} = source.placeAt(at.start)
  // The protocol has no kind for a type alias, and not every server uses that for a struct.
  const keyword =
    symbol.kind === 'class'
      ? /\b(struct|type) +$/.exec(source.text.slice(Math.max(0, at.start - 10), at.start))?.[1]
      : undefined
  const kind = holdsFunction(symbol) ? 'function' : (keyword ?? symbol.kind)
  return {
    path,
    name,
    name_path: namePath.join('/'),
    kind,
    line,
    column,
    start_line: source.lineAt(start),
    end_line: source.lineAt(end),
  }
}
