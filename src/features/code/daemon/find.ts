// Servers' own searches for symbols are capped, partial or missing. So each file that has the text is outlined.
import type {SymbolInformation} from 'vscode-languageserver-protocol'
import {endsWithSegments, lastSegmentOf, segmentsOf} from '../languages/names.ts'
import type {SymbolInfo} from '../protocol/findings.ts'
import type {SymbolQuery} from '../protocol/operations.ts'
import {distinctSymbols} from './position.ts'
import type {Session} from './session.ts'
import type {Source} from './source.ts'
import {infoOf, isDescription, type SymbolNode, symbolsOf} from './symbols.ts'

/** Up to this number of files, each is outlined without a look at the server's index. */
const FEW_FILES = 8

/** `sources` are the files that have the name. */
export async function findSymbolsIn(session: Session, sources: Source[], query: SymbolQuery): Promise<SymbolInfo[]> {
  const found: SymbolNode[] = []
  await session.ifInTime(`${session.spec.name} had not read all of the project in time`, async () => {
    await session.inBatches(await narrowByIndex(session, sources, query), async (source) => {
      found.push(...(await symbolsOf(session, source)).filter((symbol) => matchesQuery(symbol, query)))
    })
  })
  // The longest comes first, so that a definition is kept and its declaration is dropped.
  found.sort((a, b) => b.end - b.start - (a.end - a.start))
  if (!query.isDistinct || session.call.softDeadline.aborted) return found.map(infoOf)
  return (await distinctSymbols(session, found, ({at}) => at)).map(infoOf)
}

function matchesQuery(symbol: SymbolNode, {query, exact, kind}: SymbolQuery): boolean {
  const name = lastSegmentOf(query)
  const hasName = exact ? symbol.name === name : symbol.name.toLowerCase().includes(name.toLowerCase())
  return (
    hasName &&
    !isDescription(symbol.name) &&
    endsWithSegments(symbol.namePath.slice(0, -1), segmentsOf(query).slice(0, -1)) &&
    (kind === undefined || infoOf(symbol).kind === kind)
  )
}

/** Parsing a file can take seconds. Where the server has an index, that tells which files only use the name. */
async function narrowByIndex(session: Session, sources: Source[], query: SymbolQuery): Promise<Source[]> {
  const {indexed} = session.server.connection.launch
  if (!indexed || sources.length <= FEW_FILES) return sources
  await session.show(sources.slice(0, 1))
  await session.whenReady()
  const symbols = await session.request<SymbolInformation[] | null>('workspace/symbol', {
    query: lastSegmentOf(query.query),
  })
  const hits = new Set(
    await Promise.all((symbols ?? []).map(async ({location}) => (await session.sourceAt(location.uri))?.path)),
  )
  return sources.filter(({path}) => hits.has(path) || !indexed.has(path))
}
