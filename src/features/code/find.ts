import {byPath} from '../../base/paging/first-sorted.ts'
import type {NamedPath} from '../../base/paths.ts'
import type {CodeContext} from './context.ts'
import type {SymbolQuery} from './daemon/find.ts'
import type {SymbolInfo} from './languages/messages.ts'
import {segmentsOf} from './languages/names.ts'
import {query} from './query.ts'
import {confined} from './views.ts'

const MINOR_KINDS = ['variable', 'constant', 'property', 'field', 'enum_member']

/** The best first: the very name, then in another case, then as a start. Types and functions come before values. */
export async function findSymbols(
  place: NamedPath,
  wanted: SymbolQuery,
  context: CodeContext,
): Promise<{symbols: SymbolInfo[]; isComplete: boolean}> {
  const {result, isComplete} = await query('find', place, wanted, context)
  const text = segmentsOf(wanted.query).at(-1) ?? ''
  const closeness = (name: string): number =>
    [
      name === text,
      name.toLowerCase() === text.toLowerCase(),
      name.toLowerCase().startsWith(text.toLowerCase()),
      true,
    ].indexOf(true)
  const rankOf = ({name, kind}: SymbolInfo): number =>
    closeness(name) * 2000 + Number(MINOR_KINDS.includes(kind)) * 1000 + name.length
  const symbols = confined(result, context).sort((a, b) => rankOf(a) - rankOf(b) || byPath(a, b) || a.line - b.line)
  return {symbols, isComplete}
}
