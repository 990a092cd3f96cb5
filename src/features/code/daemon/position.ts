// From what a model says of a place to the name that stands there.
import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {inline, quoteClipped} from '../../../base/wording.ts'
import {pastLastLine} from '../../../services/text/lines.ts'
import {endsWithSegments, lastSegmentOf, namePattern, occurrencesOf, segmentsOf} from '../languages/names.ts'
import type {SymbolPosition} from '../protocol/operations.ts'
import {ifRefusedUse} from './failures.ts'
import type {Session} from './session.ts'
import {keyOf, placeOf, type Source, type Span, textOf} from './source.ts'
import {type SymbolNode, symbolsOf} from './symbols.ts'

/** Each place that is compared with the others costs a request. */
const MAX_COMPARED = 20

export async function resolvePosition(
  session: Session,
  path: string,
  {line, column, symbol}: SymbolPosition,
): Promise<Span> {
  const source = await session.open(path)
  if (line === undefined) return findByNamePath(session, source, symbol ?? '')
  if (line > source.lineCount)
    throw new ToolError(
      'invalid_input',
      pastLastLine(line, source.lineCount).message,
      'Lower line, or give only symbol.',
    )
  if (symbol !== undefined) return findNameOnLine(session, source, line, lastSegmentOf(symbol), column)

  const names = namesOnLine(session, source, line)
  const found =
    column === undefined
      ? await findMainName(session, source, line, names)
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

/** Keywords and numbers are not names. */
function namesOnLine({spec}: Session, source: Source, line: number): Span[] {
  const [start, end] = source.boundsOfLine(line)
  return [...source.text.slice(start, end).matchAll(namePattern(spec))]
    .map(({index, 0: name}) => ({source, start: start + index, end: start + index + name.length}))
    .filter((span) => !spec.keywords?.includes(textOf(span)) && !/^\d/.test(textOf(span)))
}

/** The name that a line defines, or else its only name. */
async function findMainName(session: Session, source: Source, line: number, names: Span[]): Promise<Span | undefined> {
  const defined = (await symbolsOf(session, source)).find(({at}) => source.lineAt(at.start) === line)
  if (defined) return defined.at
  return names.length === 1 ? names[0] : undefined
}

/** The column just after a name counts too. */
const coversColumn = ({source, start, end}: Span, column: number): boolean =>
  source.placeAt(start).column <= column && column <= source.placeAt(end).column

const spansOf = (session: Session, source: Source, name: string): Span[] =>
  occurrencesOf(name, source.text, session.spec).map((start) => ({source, start, end: start + name.length}))

async function findNameOnLine(
  session: Session,
  source: Source,
  line: number,
  name: string,
  column: number | undefined,
): Promise<Span> {
  const all = spansOf(session, source, name)
  const onLine = all.filter(({start}) => source.lineAt(start) === line)
  const nearestBy = (spans: Span[], distance: (span: Span) => number): Span[] =>
    spans.toSorted((a, b) => distance(a) - distance(b))
  if (onLine.length === 0) {
    const lines = new Set(
      nearestBy(all, ({start}) => Math.abs(source.lineAt(start) - line)).map(({start}) => source.lineAt(start)),
    )
    const names = source.text.slice(...source.boundsOfLine(line)).match(namePattern(session.spec)) ?? []
    const hint =
      lines.size > 0
        ? `The nearest lines with it: ${[...lines].slice(0, 5).join(', ')}.`
        : suggest(name, names, 'It is nowhere in the file.')
    throw new ToolError(
      'not_found',
      `${quoteClipped(name)} is not on line ${line} of ${inline(session.call.showPath(source.path))}`,
      hint,
    )
  }
  if (column === undefined) return pickOneMeaning(session, onLine, 'Add the column.')
  return nearestBy(onLine, (span) => Math.abs(placeOf(span).column + name.length / 2 - column))[0] as Span
}

/** The symbols that a name path means. A symbol with just that path outranks those whose path only ends in it. */
export function symbolsNamed(symbols: SymbolNode[], namePath: string): SymbolNode[] {
  const segments = segmentsOf(namePath)
  const found = symbols.filter(
    (symbol) => endsWithSegments(symbol.namePath, segments) || symbol.namePath.join('/') === namePath,
  )
  const whole = found.filter((symbol) => symbol.namePath.length === segments.length)
  return whole.length > 0 ? whole : found
}

export function noSuchSymbol(session: Session, source: Source, symbols: SymbolNode[], namePath: string): ToolError {
  const names = symbols.flatMap((symbol) => [symbol.namePath.join('/'), symbol.name])
  const message = `${inline(session.call.showPath(source.path))} has no symbol ${quoteClipped(namePath)}`
  return new ToolError('not_found', message, suggest(namePath, names, 'outline lists its symbols.'))
}

export function severalSymbols(found: SymbolNode[], namePath: string): ToolError {
  const candidates = found.map(({namePath, kind, at}) => ({
    name_path: namePath.join('/'),
    kind,
    line: placeOf(at).line,
  }))
  const listed = candidates.slice(0, MAX_COMPARED).map(({name_path, line}) => `${name_path} (line ${line})`)
  return new ToolError(
    'ambiguous',
    `${quoteClipped(namePath)} names ${found.length} symbols: ${listed.join(', ')}`,
    'Give the whole name path, or add the line.',
    {candidates},
  )
}

async function findByNamePath(session: Session, source: Source, namePath: string): Promise<Span> {
  const symbols = await symbolsOf(session, source)
  const found = symbolsNamed(symbols, namePath)
  const [first] = found
  if (first && (await distinctSymbols(session, found, ({at}) => at)).length > 1) throw severalSymbols(found, namePath)
  if (first) return first.at
  // It may be imported, or local.
  const uses = segmentsOf(namePath).length === 1 ? spansOf(session, source, lastSegmentOf(namePath)) : []
  if (uses.length === 0) throw noSuchSymbol(session, source, symbols, namePath)
  return pickOneMeaning(session, uses.slice(0, MAX_COMPARED), 'Add the line.')
}

/** Uses in comments and strings have no definition. All the others must have the same one. */
async function pickOneMeaning(session: Session, spans: Span[], hint: string): Promise<Span> {
  const [first] = spans as [Span]
  const meanings = await distinctSymbols(session, spans, (span) => span, {needsDefinition: true})
  if (meanings.length <= 1) return meanings[0] ?? first
  const places = meanings.map(placeOf).map(({line, column}) => ({line, column}))
  const listed = places.map(({line, column}) => `line ${line} column ${column}`).join(', ')
  throw new ToolError('ambiguous', `${quoteClipped(textOf(first))} means different things at ${listed}`, hint, {
    candidates: places,
  })
}

/** Keeps the first item of each symbol. A declaration and its definition are one symbol, and so are overloads. */
export async function distinctSymbols<Item>(
  session: Session,
  items: Item[],
  spanOf: (item: Item) => Span,
  {needsDefinition = false} = {},
): Promise<Item[]> {
  if (items.length <= 1 || items.length > MAX_COMPARED) return items
  const seen = new Set<string>()
  const firsts: Item[] = []
  for (const item of items) {
    const definitions = await session.spansAt('textDocument/definition', spanOf(item)).catch(ifRefusedUse([]))
    if (needsDefinition && definitions.length === 0) continue
    const keys = [spanOf(item), ...definitions].map(keyOf)
    if (!keys.some((key) => seen.has(key))) firsts.push(item)
    for (const key of keys) seen.add(key)
  }
  return firsts
}
