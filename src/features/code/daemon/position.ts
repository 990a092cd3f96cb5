// From what a model says of a place to the name that stands there.
import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {inline, quoteClipped} from '../../../base/wording.ts'
import {languageOf} from '../../../services/syntax/model/languages.ts'
import {pastLastLine} from '../../../services/text/lines.ts'
import {lastSegmentOf, segmentsOf} from '../languages/names.ts'
import type {SymbolPosition} from '../protocol/operations.ts'
import type {Analyst} from './analyst.ts'
import type {CodeCall} from './call.ts'
import {keyOf, placeOf, type Source, type Span, textOf} from './source.ts'
import {type SymbolNode, symbolsNamed, withoutGroups} from './symbols.ts'

/** Each place that is compared with the others costs a request. */
const MAX_COMPARED = 20

export async function resolvePosition(
  analyst: Analyst,
  path: string,
  {line, column, symbol}: SymbolPosition,
): Promise<Span> {
  const source = await analyst.open(path)
  if (line === undefined) return findByNamePath(analyst, source, symbol ?? '')
  if (line > source.lineCount)
    throw new ToolError(
      'invalid_input',
      pastLastLine(line, source.lineCount).message,
      'Lower line, or give only symbol.',
    )
  if (symbol !== undefined) return findNameOnLine(analyst, source, line, symbol, column)

  const names = analyst.namesOnLine(source, line)
  const found =
    column === undefined
      ? await findMainName(analyst, source, line, names)
      : names.findLast((name) => coversColumn(name, column))
  if (found) return found
  const message = column
    ? `No name stands at column ${column} of line ${line}`
    : `Line ${line} alone does not say which name is meant`
  const hint =
    names.length > 0
      ? `Pass one of these as symbol: ${[...new Set(names.map(textOf))].slice(0, 20).join(', ')}.`
      : 'It has no name at all.'
  throw new ToolError('invalid_input', message, hint)
}

/** The name that a line defines, or else its only name. */
async function findMainName(analyst: Analyst, source: Source, line: number, names: Span[]): Promise<Span | undefined> {
  const defined = (await analyst.symbolsOf(source)).find(({at}) => source.lineAt(at.start) === line)
  if (defined) return defined.at
  return names.length === 1 ? names[0] : undefined
}

/** The column just after a name counts too. */
const coversColumn = ({source, start, end}: Span, column: number): boolean =>
  source.placeAt(start).column <= column && column <= source.placeAt(end).column

/** A name in Lisp can have a slash or a dot of its own. */
function occurrencesOfPath(analyst: Analyst, source: Source, namePath: string): Span[] {
  const whole = languageOf(source.path) === 'lisp' ? analyst.occurrencesIn(source, namePath) : []
  return whole.length > 0 ? whole : analyst.occurrencesIn(source, lastSegmentOf(namePath))
}

async function findNameOnLine(
  analyst: Analyst,
  source: Source,
  line: number,
  name: string,
  column: number | undefined,
): Promise<Span> {
  const all = occurrencesOfPath(analyst, source, name)
  const onLine = all.filter(({start}) => source.lineAt(start) === line)
  const nearestBy = (spans: Span[], distance: (span: Span) => number): Span[] =>
    spans.toSorted((a, b) => distance(a) - distance(b))
  if (onLine.length === 0) {
    const lines = new Set(
      nearestBy(all, ({start}) => Math.abs(source.lineAt(start) - line)).map(({start}) => source.lineAt(start)),
    )
    const names = analyst.namesOnLine(source, line).map(textOf)
    const hint =
      lines.size > 0
        ? `The nearest lines with it: ${[...lines].slice(0, 5).join(', ')}.`
        : suggest(name, names, 'It is nowhere in the file.')
    throw new ToolError(
      'not_found',
      `${quoteClipped(name)} is not on line ${line} of ${inline(analyst.call.showPath(source.path))}`,
      hint,
    )
  }
  if (column === undefined) return pickOneMeaning(analyst, onLine, 'Add the column.')
  return nearestBy(onLine, (span) => Math.abs(placeOf(span).column + (span.end - span.start) / 2 - column))[0] as Span
}

export function noSuchSymbol(analyst: Analyst, source: Source, symbols: SymbolNode[], namePath: string): ToolError {
  const names = symbols.flatMap((symbol) => [symbol.namePath.join('/'), symbol.name])
  const message = `${inline(analyst.call.showPath(source.path))} has no symbol ${quoteClipped(namePath)}`
  const [doubt] = analyst.call.doubts
  if (doubt)
    return new ToolError('not_found', `${message} as far as is known, but ${doubt}`, 'Call read_file and edit_file.')
  return new ToolError('not_found', message, suggest(namePath, names, 'outline lists its symbols.'))
}

/** With a `call`, they may be in several files. */
export function severalSymbols(found: SymbolNode[], namePath: string, call?: CodeCall): ToolError {
  const candidates = found.slice(0, MAX_COMPARED).map(({namePath, kind, at}) => ({
    ...(call && {path: call.showPath(at.source.path)}),
    name_path: namePath.join('/'),
    kind,
    line: placeOf(at).line,
  }))
  const listed = candidates.map(
    ({path, kind, name_path, line}) =>
      `${kind} ${name_path} (${path === undefined ? 'line ' : `${inline(path)}:`}${line})`,
  )
  const hint = call ? 'Give the path and the line of one.' : 'Give the whole name path, or add the line.'
  const message = `${quoteClipped(namePath)} names ${found.length} symbols: ${listed.join(', ')}`
  return new ToolError('ambiguous', message, hint, {candidates})
}

async function findByNamePath(analyst: Analyst, source: Source, namePath: string): Promise<Span> {
  const symbols = await analyst.symbolsOf(source)
  const found = withoutGroups(symbolsNamed(symbols, namePath))
  const [first] = found
  if (first && (await distinctSymbols(analyst, found, ({at}) => at)).length > 1) throw severalSymbols(found, namePath)
  if (first) return first.at
  // It may be imported, or local.
  const uses = occurrencesOfPath(analyst, source, namePath).filter(
    (use) => segmentsOf(namePath).length === 1 || textOf(use) === namePath,
  )
  if (uses.length === 0) throw noSuchSymbol(analyst, source, symbols, namePath)
  return pickOneMeaning(analyst, uses.slice(0, MAX_COMPARED), 'Add the line.')
}

/** Uses in comments and strings have no definition. All the others must have the same one. */
async function pickOneMeaning(analyst: Analyst, spans: Span[], hint: string): Promise<Span> {
  const [first] = spans as [Span]
  const meanings = await distinctSymbols(analyst, spans, (span) => span, {needsDefinition: true})
  if (meanings.length <= 1) return meanings[0] ?? first
  const places = meanings.map(placeOf).map(({line, column}) => ({line, column}))
  const listed = places.map(({line, column}) => `line ${line} column ${column}`).join(', ')
  throw new ToolError('ambiguous', `${quoteClipped(textOf(first))} means different things at ${listed}`, hint, {
    candidates: places,
  })
}

/** Keeps the first item of each symbol. A declaration and its definition are one symbol, and so are overloads. */
export async function distinctSymbols<Item>(
  analyst: Analyst,
  items: Item[],
  spanOf: (item: Item) => Span,
  {needsDefinition = false} = {},
): Promise<Item[]> {
  if (items.length <= 1 || items.length > MAX_COMPARED) return items
  const seen = new Set<string>()
  const firsts: Item[] = []
  for (const item of items) {
    const meanings = await analyst.meaningsOf(spanOf(item))
    if (needsDefinition && meanings.length === 0) continue
    const keys = [keyOf(spanOf(item)), ...meanings]
    if (!keys.some((key) => seen.has(key))) firsts.push(item)
    for (const key of keys) seen.add(key)
  }
  return firsts
}
