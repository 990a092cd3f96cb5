// The outline of a file.
import type {Pageable} from '../../base/answer.ts'
import {describePage, pageable, pageOf} from '../../base/paging/page.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {queryServers} from './client.ts'
import type {CodeContext} from './context.ts'
import type {OutlineEntry} from './protocol/findings.ts'
import {QUESTIONS, type SymbolFilter} from './protocol/operations.ts'
import {describeSources, linesOf} from './views.ts'

export async function answerWithOutline(
  path: NamedPath,
  filter: SymbolFilter,
  offset: number,
  context: CodeContext,
): Promise<Pageable> {
  const {result: symbols, sources, isComplete} = await queryServers(QUESTIONS.outline, path, filter, context)
  // Without its parents above it, a symbol needs its whole path.
  const isTree = filter.kind === undefined && filter.name_contains === undefined
  const lineOf = (entry: OutlineEntry): string => {
    const {depth, start_line, end_line, kind, definer, label, name_path, signature, autoload} = entry
    // The methods of one function differ only in their arguments.
    const what = kind === 'method' && definer ? signature : `${definer ?? kind} ${isTree ? label : name_path}`
    return `${' '.repeat(isTree ? depth - 1 : 0)}${linesOf(start_line, end_line)} ${what}${autoload ? ' (autoload)' : ''}\n`
  }
  return pageable(pageOf(symbols, offset, symbols.length), (page) => ({
    summary: `${describePage(page, 'symbol', 'symbols', `in ${inline(path.shown)}`)}${describeSources(sources)}`,
    data: {path: path.shown, symbols: page.items.map(withoutLabel), total: symbols.length, sources},
    content: page.items.map(lineOf).join(''),
    truncated: !isComplete,
  }))
}

export const withoutLabel = ({label: _, ...entry}: OutlineEntry): object => entry
