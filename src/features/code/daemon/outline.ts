import type {OutlineEntry} from '../protocol/findings.ts'
import type {SymbolFilter} from '../protocol/operations.ts'
import type {Analyst} from './analyst.ts'
import {infoOf, type SymbolNode} from './symbols.ts'

/** Without callbacks and the keys of objects, and without what lies within those. */
export function listedSymbols(symbols: SymbolNode[]): SymbolNode[] {
  let hiddenDepth = Number.POSITIVE_INFINITY
  return symbols.filter(({depth, isUnlisted}) => {
    if (depth <= hiddenDepth) hiddenDepth = isUnlisted ? depth : Number.POSITIVE_INFINITY
    return depth < hiddenDepth
  })
}

export function entryOf(symbol: SymbolNode): OutlineEntry {
  const {path: _, ...info} = infoOf(symbol)
  return {
    ...info,
    depth: symbol.depth,
    signature: symbol.signature,
    label: [...(symbol.owner ?? []), symbol.name].join('/'),
  }
}

export async function outlineOf(analyst: Analyst, path: string, filter: SymbolFilter): Promise<OutlineEntry[]> {
  const source = await analyst.open(path)
  await analyst.doubtIfUnparsed?.(source)
  return listedSymbols(await analyst.symbolsOf(source))
    .filter((symbol) => passesFilter(symbol, filter))
    .map(entryOf)
}

export const passesFilter = ({name, kind, depth}: SymbolNode, filter: SymbolFilter): boolean =>
  (filter.max_depth === undefined || depth <= filter.max_depth) &&
  (filter.kind === undefined || kind === filter.kind) &&
  name.toLowerCase().includes(filter.name_contains?.toLowerCase() ?? '')
