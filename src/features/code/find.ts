// The search for symbols by name, with the best match first.
import {byPath} from '../../base/paging/first-sorted.ts'
import type {NamedPath} from '../../base/paths.ts'
import {queryServers} from './client.ts'
import type {CodeContext} from './context.ts'
import {lastSegmentOf} from './languages/names.ts'
import type {SymbolInfo} from './protocol/findings.ts'
import {QUESTIONS, type SymbolQuery} from './protocol/operations.ts'
import {confineResults} from './views.ts'

const MINOR_KINDS = ['variable', 'constant', 'property', 'field', 'enum_member', 'group', 'face', 'test']

export async function findSymbols(
  path: NamedPath,
  wanted: SymbolQuery,
  context: CodeContext,
): Promise<{symbols: SymbolInfo[]; isComplete: boolean; sources: string[]}> {
  const {result, isComplete, sources} = await queryServers(QUESTIONS.find, path, wanted, context)
  const wantedName = lastSegmentOf(wanted.query)
  // Among equally close names, types and functions come before values, and short names before long ones.
  const rankOf = ({name, kind}: SymbolInfo): number =>
    Math.min(distanceOf(name, wantedName), distanceOf(name, wanted.query)) * 2000 +
    Number(MINOR_KINDS.includes(kind)) * 1000 +
    name.length
  const symbols = confineResults(result, context).sort(
    (a, b) => rankOf(a) - rankOf(b) || byPath(a, b) || a.line - b.line,
  )
  return {symbols, isComplete, sources}
}

function distanceOf(name: string, wanted: string): number {
  if (name === wanted) return 0
  if (name.toLowerCase() === wanted.toLowerCase()) return 1
  return name.toLowerCase().startsWith(wanted.toLowerCase()) ? 2 : 3
}
