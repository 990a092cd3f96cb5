// The symbols of one file, in one form whatever the server's.
import type {DocumentSymbol, SymbolInformation} from 'vscode-languageserver-protocol'
import {clip} from '../../../base/wording.ts'
import type {SymbolInfo} from '../languages/messages.ts'
import {KINDS, occurrencesOf, segmentsOf} from '../languages/names.ts'
import {takes} from '../languages/projects.ts'
import {unlessRefused} from './failures.ts'
import type {Session} from './session.ts'
import type {Source, Span} from './source.ts'
import {statementEnd} from './syntax.ts'

export const CALLABLE = ['function', 'method', 'constructor']
const VALUES = ['variable', 'constant', 'property', 'field']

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

const known = new WeakMap<Source, {server: object; symbols: SymbolNode[]}>()

/** Each before those within it. The local variables of functions are left out. */
export async function symbolsOf(session: Session, source: Source): Promise<SymbolNode[]> {
  const cached = known.get(source)
  if (cached?.server === session.spec) return cached.symbols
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
  known.set(source, {server: session.spec, symbols})
  return symbols
}

type Flat = Pick<DocumentSymbol, 'name' | 'kind' | 'range' | 'selectionRange'>

const flatten = (symbols: (DocumentSymbol | SymbolInformation)[]): Flat[] =>
  symbols.flatMap((symbol) =>
    'location' in symbol
      ? {...symbol, range: symbol.location.range, selectionRange: symbol.location.range}
      : [symbol, ...flatten(symbol.children ?? [])],
  )

/** Such as `describe("a.b") callback`, for a function without a name. */
export const isDescription = (name: string): boolean => /[\s"'`]/.test(name)

function toNode(session: Session, source: Source, {name: label, kind, range, selectionRange}: Flat): SymbolNode {
  const bare = label.replace(/^\([gs]et\) /, '')
  const namePath = isDescription(bare) ? [bare] : segmentsOf(bare.replace(/<[^<>]*>|\[[^\]]*\]/g, '') || bare)
  const name = namePath.at(-1) ?? label
  const selection = session.spanOf(source, selectionRange)
  const start =
    selection.start + (occurrencesOf(name, source.text.slice(selection.start, selection.end), session.spec)[0] ?? 0)
  const whole = session.spanOf(source, range)
  const given = source.text.slice(whole.start, whole.end).trimEnd()
  // For a variable, some give only its name.
  const end = given === name ? statementEnd(source.text, whole.start) : whole.start + given.length
  return {
    ...whole,
    end,
    name,
    namePath,
    kind: KINDS[kind - 1] ?? 'symbol',
    at: {source, start, end: start + name.length},
    parent: undefined,
    depth: 1,
  }
}

/** By their ranges, since not every server gives a tree. */
function nest(symbols: SymbolNode[]): SymbolNode[] {
  const open: SymbolNode[] = []
  for (const symbol of symbols) {
    const holds = ({start, end, at, kind}: SymbolNode): boolean =>
      symbol.end <= end &&
      (VALUES.includes(kind)
        ? at.end < symbol.start && /[({[]/.test(symbol.source.text.slice(at.end, symbol.start))
        : start < symbol.start || symbol.end < end)
    while (open.length > 0 && !holds(open.at(-1) as SymbolNode)) open.pop()
    const parent = open.at(-1)
    if (parent)
      Object.assign(symbol, {parent, depth: parent.depth + 1, namePath: [...parent.namePath, ...symbol.namePath]})
    open.push(symbol)
  }
  const isFunction = (symbol: SymbolNode): boolean => CALLABLE.includes(symbol.kind) || holdsFunction(symbol)
  const isLocal = (symbol: SymbolNode): boolean =>
    symbol.parent !== undefined &&
    (isLocal(symbol.parent) || (isFunction(symbol.parent) && VALUES.includes(symbol.kind) && !holdsFunction(symbol)))
  return symbols.filter((symbol) => !isLocal(symbol))
}

/** As in `const greet = () => …`. */
const holdsFunction = ({source, at, end, kind}: SymbolNode): boolean =>
  VALUES.includes(kind) &&
  /^[^=\n]*=\s*(async\s*)?(function\b|\w+\s*=>|(<[^(]*>)?\((?:[^()]|\([^()]*\))*\)[^=;\n]*=>)/.test(
    source.text.slice(at.end, Math.min(end, at.end + 500)),
  )

/** The symbol that a name stands for, unless that is a local variable or the like. */
export async function symbolAt(session: Session, at: Span): Promise<SymbolNode | undefined> {
  const declaredAt = async ({source, start}: Span): Promise<SymbolNode | undefined> =>
    takes(session.spec, source.path)
      ? (await symbolsOf(session, source)).find((symbol) => symbol.at.start === start)
      : undefined
  const own = await declaredAt(at)
  const [definition] = own ? [] : await session.spansAt('textDocument/definition', at).catch(unlessRefused([]))
  return own ?? (definition && declaredAt(definition))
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
