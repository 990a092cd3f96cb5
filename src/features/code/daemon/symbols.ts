// A definition within a `Source`, in one form whether it comes from a server or from the syntax layer.
import {clip} from '../../../base/wording.ts'
import {covers, type NestedDefinition} from '../../../services/syntax/model/model.ts'
import {endsWithSegments, segmentsOf} from '../languages/names.ts'
import type {SymbolInfo} from '../protocol/findings.ts'
import type {Source, Span} from './source.ts'

export interface SymbolNode extends NestedDefinition, Span {
  /** Where its name stands. */
  at: Span
}

export const toSymbolNode = (source: Source, definition: NestedDefinition): SymbolNode => ({
  ...definition,
  source,
  at: {source, start: definition.nameStart, end: definition.nameStart + definition.name.length},
})

/** A server describes a function that has no name, for instance as `describe("a.b") callback`. */
export const isDescription = (name: string): boolean => /[\s"'`]|^<\w+>$/.test(name)

/** The symbols that a name path means. A symbol with just that path outranks those whose path only ends in it. */
export function symbolsNamed(symbols: SymbolNode[], namePath: string): SymbolNode[] {
  const segments = segmentsOf(namePath)
  // A heading or a name in Lisp can have a slash or a dot of its own.
  const isWhole = (symbol: SymbolNode): boolean =>
    symbol.namePath.join('/') === namePath ||
    (symbol.namePath.length === segments.length && endsWithSegments(symbol.namePath, segments))
  const whole = symbols.filter(isWhole)
  if (whole.length > 0) return whole
  return symbols.filter((symbol) => endsWithSegments(symbol.namePath, segments) || symbol.name === namePath)
}

/** A package of Emacs has a customization group of the name of its main command, and it is the command that is meant. */
export function withoutGroups(symbols: SymbolNode[]): SymbolNode[] {
  const others = symbols.filter(({kind}) => kind !== 'group')
  return others.length > 0 ? others : symbols
}

/** The innermost symbol around a place, other than one whose name stands there. */
export function enclosingName(symbols: SymbolNode[], offset: number): string | null {
  const path = symbols.findLast((symbol) => covers(symbol, offset) && symbol.nameStart !== offset)?.namePath
  if (!path) return null
  const named = path.filter((name) => !isDescription(name))
  return named.length > 0 ? named.join('/') : clip(path.at(-1)?.replace(/ callback$/, '') ?? '', 50)
}

export function infoOf({
  source,
  name,
  namePath,
  kind,
  start,
  end,
  nameStart,
  definer,
  cookieStart,
}: SymbolNode): SymbolInfo {
  const {path, line, column} = source.placeAt(nameStart)
  return {
    path,
    name,
    name_path: namePath.join('/'),
    kind,
    line,
    column,
    start_line: source.lineAt(start),
    end_line: source.lineAt(end),
    ...(definer && {definer, autoload: cookieStart !== undefined}),
  }
}

/** Its docstring, or else the comment above it without the marks that make it one. */
export function docsOf({source, docstring, commentStart, cookieStart, start}: SymbolNode): string {
  const comment = source.text.slice(commentStart, cookieStart ?? start)
  return docstring ?? comment.replace(/^[ \t]*(\/\*+|\*+\/|\*|\/\/+|#+|;+) ?| *\*+\/$/gm, '').trim()
}
