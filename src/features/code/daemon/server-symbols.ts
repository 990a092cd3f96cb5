// The symbols of a file that has a server. The syntax layer knows where each definition begins and ends, which servers
// do not agree on. The server adds what only it sees, such as what a macro defines.
import type {DocumentSymbol, SymbolInformation} from 'vscode-languageserver-protocol'
import {
  climberOver,
  covers,
  type FlatDefinition,
  nestDefinitions,
  toSignature,
  VALUE_KINDS,
} from '../../../services/syntax/model/model.ts'
import {occurrencesOf, SYMBOL_KINDS, segmentsOf} from '../languages/names.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import {ifRefusedReturn} from './failures.ts'
import type {Session} from './session.ts'
import type {Source, Span} from './source.ts'
import {isDescription, type SymbolNode, toSymbolNode} from './symbols.ts'
import {regionsOf, syntaxSymbolsOf} from './syntax.ts'

type ServerSymbol = Pick<DocumentSymbol, 'name' | 'kind' | 'range' | 'selectionRange'>

/** For a language without a grammar. */
const COMMENT_LINE = /(?<=^[ \t]*)(\/\/|\/\*|\*|#\s|--|;;).*/gm

const cache = new WeakMap<Source, {spec: ServerSpec; symbols: SymbolNode[]}>()

export async function symbolsOf(session: Session, source: Source): Promise<SymbolNode[]> {
  const cached = cache.get(source)
  if (cached?.spec === session.spec) return cached.symbols
  await session.show([source])
  const answer = await session.request<(DocumentSymbol | SymbolInformation)[] | null>('textDocument/documentSymbol', {
    textDocument: {uri: source.uri},
  })
  const listed = flatten(answer ?? []).map((symbol) => toDefinition(session, source, symbol))
  const listedStarts = new Set(listed.map(({nameStart}) => nameStart))
  const parsed = ((await syntaxSymbolsOf(source)) ?? []).filter(
    (each) => !(each.isUnsure && listedStarts.has(each.nameStart)),
  )
  const all = nestDefinitions([...parsed, ...(await keepUnparsed(source, listed, parsed))])
  const symbols = all.map((definition) => toSymbolNode(source, definition))
  cache.set(source, {spec: session.spec, symbols})
  return symbols
}

const flatten = (symbols: (DocumentSymbol | SymbolInformation)[]): ServerSymbol[] =>
  symbols.flatMap((symbol) =>
    'location' in symbol
      ? {...symbol, range: symbol.location.range, selectionRange: symbol.location.range}
      : [symbol, ...flatten(symbol.children ?? [])],
  )

function toDefinition(
  session: Session,
  source: Source,
  {name: label, kind, range, selectionRange}: ServerSymbol,
): FlatDefinition {
  const bare = label.replace(/^\([gs]et\) /, '')
  const owner = isDescription(bare) ? [bare] : segmentsOf(bare.replace(/<[^<>]*>|\[[^\]]*\]/g, '') || bare)
  const name = owner.pop() ?? label
  const selection = session.spanOf(source, selectionRange)
  const inSelection = occurrencesOf(name, source.text.slice(selection.start, selection.end), session.spec)[0] ?? 0
  const {start, end} = session.spanOf(source, range)
  const code = source.text.slice(start, end).trimEnd()
  return {
    name,
    owner,
    kind: SYMBOL_KINDS[kind - 1] ?? 'symbol',
    nameStart: selection.start + inSelection,
    start,
    end: start + code.length,
    commentStart: start,
    signature: toSignature(code.split('\n', 1)[0] ?? ''),
    // For a variable, some servers give only the range of its name.
    sharesDeclaration: code === name,
  }
}

/** Some servers list what a file imports, and its local variables, among what it defines. */
async function keepUnparsed(source: Source, listed: FlatDefinition[], parsed: SymbolNode[]): Promise<FlatDefinition[]> {
  const nameStarts = new Set(parsed.map(({nameStart}) => nameStart))
  const ends = new Set(parsed.map(({end}) => end))
  // A server has its own words for a block such as `impl Square`.
  const others = listed.filter(
    ({name, kind, nameStart, end}) =>
      !nameStarts.has(nameStart) && !(ends.has(end) && isDescription(name) && kind !== 'function'),
  )
  if (others.length === 0) return []
  const regions = await regionsOf(source)
  const comments =
    regions?.filter(({kind}) => kind === 'comment') ??
    [...source.text.matchAll(COMMENT_LINE)].map(({index, 0: line}) => ({start: index, end: index + line.length}))
  const climbComments = climberOver(comments, source.text)
  const isExcluded = ({kind, nameStart}: FlatDefinition): boolean =>
    (regions ?? []).some(
      (region) =>
        covers(region, nameStart) &&
        (region.kind === 'import' || (region.kind === 'function' && VALUE_KINDS.includes(kind))),
    )
  return others.filter((each) => !isExcluded(each)).map((each) => ({...each, commentStart: climbComments(each.start)}))
}

/** The symbol that a name stands for, unless that is a local variable or the like. */
export async function symbolAt(session: Session, at: Span): Promise<SymbolNode | undefined> {
  const declaredAt = async ({source, start}: Span): Promise<SymbolNode | undefined> =>
    handlesFile(session.spec, source.path)
      ? (await symbolsOf(session, source)).find(({nameStart}) => nameStart === start)
      : undefined
  const own = await declaredAt(at)
  if (own) return own
  const [definition] = await session.spansAt('textDocument/definition', at).catch(ifRefusedReturn([]))
  return definition && declaredAt(definition)
}
