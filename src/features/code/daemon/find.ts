// The symbols that match a query, among those of the files that have its text.
import {endsWithSegments, lastSegmentOf, segmentsOf} from '../languages/names.ts'
import type {SymbolInfo} from '../protocol/findings.ts'
import type {SymbolQuery} from '../protocol/operations.ts'
import type {Analyst} from './analyst.ts'
import {distinctSymbols} from './position.ts'
import {longestFirst, type Source} from './source.ts'
import {infoOf, isDescription, type SymbolNode, withoutGroups} from './symbols.ts'

export async function findSymbolsIn(analyst: Analyst, sources: Source[], query: SymbolQuery): Promise<SymbolInfo[]> {
  const found: SymbolNode[] = []
  await analyst.outlineEach(sources, query, (symbols) => {
    found.push(...symbols.filter((symbol) => matchesQuery(symbol, query)))
  })
  // The longest comes first, so that a definition is kept and its declaration is dropped.
  found.sort(longestFirst)
  if (!query.isDistinct || analyst.call.softDeadline.aborted) return found.map(infoOf)
  return (await distinctSymbols(analyst, withoutGroups(found), ({at}) => at)).map(infoOf)
}

function matchesQuery(symbol: SymbolNode, {query, exact, kind}: SymbolQuery): boolean {
  const hasName = (name: string): boolean =>
    exact ? symbol.name === name : symbol.name.toLowerCase().includes(name.toLowerCase())
  const hasPath = (): boolean =>
    hasName(lastSegmentOf(query)) && endsWithSegments(symbol.namePath.slice(0, -1), segmentsOf(query).slice(0, -1))
  // A heading or a name in Lisp can have a slash or a dot of its own.
  return (
    (hasName(query) || hasPath()) &&
    (symbol.kind === 'heading' || !isDescription(symbol.name)) &&
    (kind === undefined || symbol.kind === kind)
  )
}
