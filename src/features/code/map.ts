// The outline of a folder, which is a map for a newcomer. daemon/map.ts ranks its files.
import type {Pageable} from '../../base/answer.ts'
import {describePage, pageable} from '../../base/paging/page.ts'
import type {NamedPath} from '../../base/paths.ts'
import {clip, count, inline} from '../../base/wording.ts'
import {queryServers} from './client.ts'
import type {CodeContext} from './context.ts'
import {withoutLabel} from './outline.ts'
import type {MappedFile, OutlineEntry} from './protocol/findings.ts'
import {QUESTIONS, type SymbolFilter} from './protocol/operations.ts'
import {confineResults, describeSources} from './views.ts'

const DEFAULT_BUDGET = 8000

/** No file takes fewer bytes of an answer. */
const LEAST_BYTES = 30

const MAX_SIGNATURE_WIDTH = 90

export async function answerWithMap(
  path: NamedPath,
  filter: SymbolFilter,
  offset: number,
  context: CodeContext,
): Promise<Pageable> {
  const limit = Math.ceil(context.budget / LEAST_BYTES)
  const {result, isComplete, sources} = await queryServers(QUESTIONS.map, path, {filter, offset, limit}, context)
  const {total} = result
  const items = confineResults(result.files, context)
  const map = pageable({items, offset, total, rest: total > offset + limit ? 'more' : 'none'}, (page) => ({
    summary: `${describePage(page, 'file', 'files', `in ${inline(path.shown)}`)}, the most referenced first${describeSources(sources)}`,
    data: {
      path: path.shown,
      files: page.items.map((file) => ({...file, symbols: file.symbols.map(withoutLabel)})),
      total,
      sources,
    },
    content: page.items.map(describeFile).join(''),
    truncated: !isComplete,
  }))
  return {...map, defaultBudget: DEFAULT_BUDGET}
}

function describeFile({path, title, referenced_by, symbol_total, symbols}: MappedFile): string {
  const facts = [
    referenced_by > 0 && `named in ${count(referenced_by, 'file')}`,
    symbol_total > symbols.length && `${symbols.length} of ${symbol_total} symbols`,
  ].filter(Boolean)
  const heading = `${inline(path)}${title ? `: ${title}` : ''}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}\n`
  return heading + symbols.map((symbol, index) => describeSymbol(symbol, symbols.slice(0, index))).join('')
}

/** A member is indented below what holds it, or else says what that is. */
function describeSymbol(
  {line, name, name_path, kind, signature, autoload}: OutlineEntry,
  above: OutlineEntry[],
): string {
  const holder = name_path.slice(0, -name.length - 1)
  const isBelowHolder = above.some((each) => each.name_path === holder)
  const needsHolder = holder !== '' && !isBelowHolder && kind !== 'heading'
  const text = `${needsHolder ? `${holder}: ` : ''}${clip(signature, MAX_SIGNATURE_WIDTH)}`
  return `${isBelowHolder ? '  ' : ' '}${line} ${text}${autoload ? ' (autoload)' : ''}\n`
}
