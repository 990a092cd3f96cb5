// Servers' own searches for symbols are capped, partial or missing. So each file that has the text is outlined.
import type {SymbolInformation} from 'vscode-languageserver-protocol'
import type {SymbolInfo} from '../languages/messages.ts'
import {endsWith, segmentsOf} from '../languages/names.ts'
import {distinct} from './position.ts'
import type {Session} from './session.ts'
import type {Source} from './source.ts'
import {infoOf, isDescription, type SymbolNode, symbolsOf} from './symbols.ts'

export interface SymbolQuery {
  query: string
  kind: string | undefined
  exact: boolean
  /** Gives one of a declaration and its definition. */
  isDistinct?: boolean
}

export const nameIn = ({query}: SymbolQuery): string => segmentsOf(query).at(-1) ?? query

/** `sources` are the files that have the name. */
export async function findSymbols(session: Session, sources: Source[], query: SymbolQuery): Promise<SymbolInfo[]> {
  const found: SymbolNode[] = []
  await session.ifInTime(`${session.spec.name} had not read all of the project in time`, async () => {
    await session.inBatches(await withoutIndexedMisses(session, sources, query), async (source) => {
      found.push(...(await symbolsOf(session, source)).filter((symbol) => fits(symbol, query)))
    })
  })
  found.sort((a, b) => b.end - b.start - (a.end - a.start))
  return (query.isDistinct && !session.call.signal.aborted ? await distinct(session, found, ({at}) => at) : found).map(
    infoOf,
  )
}

function fits(symbol: SymbolNode, query: SymbolQuery): boolean {
  const segments = segmentsOf(query.query)
  const isNamed = query.exact
    ? symbol.name === nameIn(query)
    : symbol.name.toLowerCase().includes(nameIn(query).toLowerCase())
  return (
    isNamed &&
    !isDescription(symbol.name) &&
    endsWith(symbol.namePath.slice(0, -1), segments.slice(0, -1)) &&
    (query.kind === undefined || infoOf(symbol).kind === query.kind)
  )
}

/** Parsing a file can take seconds. Where the server has an index, that tells which files only use the name. */
async function withoutIndexedMisses(session: Session, sources: Source[], query: SymbolQuery): Promise<Source[]> {
  const {indexed} = session.server.connection.launch
  if (!indexed || sources.length <= 8) return sources
  await session.show(sources.slice(0, 1))
  await session.whenReady()
  const symbols = await session.request<SymbolInformation[] | null>('workspace/symbol', {query: nameIn(query)})
  const hits = new Set(
    await Promise.all((symbols ?? []).map(async ({location}) => (await session.sourceAt(location.uri))?.path)),
  )
  return sources.filter(({path}) => hits.has(path) || !indexed.has(path))
}
