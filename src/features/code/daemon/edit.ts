import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import type {Rewrite, SymbolInfo} from '../languages/messages.ts'
import {takes} from '../languages/projects.ts'
import {type Introduced, introducedBy} from './diagnostics.ts'
import {COMMENT, type Extent, extentOf} from './extent.ts'
import {unlessRefused} from './failures.ts'
import {noSuchSymbol, severalSymbols, symbolsNamed} from './position.ts'
import {mentionsOf, referencesTo} from './references.ts'
import type {Session} from './session.ts'
import {CALLABLE, infoOf, type SymbolNode, symbolsOf} from './symbols.ts'
import {indentCode} from './syntax.ts'

export interface SymbolEdit {
  symbol: string
  operation: 'replace' | 'insert-before' | 'insert-after'
  text: string
  line: number | undefined
}

/** Works out the edit of a definition. Nothing is written here. */
export async function editSymbol(
  session: Session,
  path: string,
  edit: SymbolEdit,
): Promise<{symbol: SymbolInfo; rewrite: Rewrite; introduced: Introduced}> {
  const source = await session.open(path)
  const symbols = await symbolsOf(session, source)
  const {line} = edit
  const onLine = symbols.filter(
    ({start, end}) => line === undefined || (source.lineAt(start) <= line && line <= source.lineAt(end)),
  )
  const [symbol, ...others] = symbolsNamed(onLine, edit.symbol)
  if (!symbol) throw noSuchSymbol(session, source, symbols, edit.symbol)
  if (others.length > 0) throw severalSymbols([symbol, ...others], edit.symbol)

  const extent = extentOf(symbol, symbols)
  refuseIfEntangled(symbol, extent, line)
  const rewrite = {path, before: source.text, after: edited(source.text, extent, edit)}
  const mentions = edit.operation === 'replace' ? await mentionsOf(session, symbol.name) : []
  // A file may use it under another name.
  const references =
    mentions.length > 0 ? await referencesTo(session, symbol.at, mentions).catch(unlessRefused([])) : []
  const dependents = [...references, ...mentions]
    .map(({source}) => source.path)
    .filter((file) => takes(session.spec, file))
  return {symbol: infoOf(symbol), rewrite, introduced: await introducedBy(session, [rewrite], dependents)}
}

/** Where the server's range is not the whole truth, an edit by name would damage something else. */
function refuseIfEntangled(
  {source, name, kind, start, at, parent}: SymbolNode,
  extent: Extent,
  line: number | undefined,
): void {
  const lineStart = (offset: number): number => source.boundsOfLine(source.lineAt(offset))[0]
  const standsAlone = CALLABLE.includes(kind) && /(^|[{};:])\s*$/.test(source.text.slice(lineStart(start), start))
  if (!extent.isWholeLines && !standsAlone)
    throw new ToolError(
      'invalid_input',
      `${quoteClipped(name)} shares its declaration or its line with other code`,
      'Call edit_file.',
    )

  // As with a property's getter and setter, of which a server may list only the last.
  const opening = source.text.slice(lineStart(at.start), at.end + 1)
  const twins = source.text.slice(parent?.start, parent?.end).split(`\n${opening}`).length - 1
  if (line === undefined && twins > 1 && /\w\s+\w+\W$/.test(opening))
    throw new ToolError(
      'ambiguous',
      `${quoteClipped(name)} is defined ${twins} times`,
      `Pass line ${source.lineAt(at.start)} for the one there, or call edit_file.`,
    )
}

function edited(
  text: string,
  {commentStart, start, end, isWholeLines}: Extent,
  {operation, text: given}: SymbolEdit,
): string {
  const splice = (from: number, to: number, middle: string): string => text.slice(0, from) + middle + text.slice(to)
  const plain = given
    .replaceAll('\r\n', '\n')
    .replace(/^\s*\n/, '')
    .trimEnd()
  const code = isWholeLines ? indentedAs(plain, indentationOf(text.slice(start, end))) : plain.trimStart()
  // New code is set off as the definition is from its neighbours.
  const blankLines = [
    /\n*$/.exec(text.slice(Math.max(0, commentStart - 3), commentStart))?.[0] ?? '',
    /^\n*/.exec(text.slice(end, end + 3))?.[0] ?? '',
  ]
  const gap = isWholeLines
    ? '\n'.repeat(Math.max(text.slice(start, end).includes('\n') ? 2 : 1, ...blankLines.map(({length}) => length)))
    : ' '
  if (operation === 'insert-before') return splice(commentStart, commentStart, code + gap)
  if (operation === 'insert-after') return splice(end, end, gap + code)
  if (code !== '' || !isWholeLines) return splice(COMMENT.test(code) ? commentStart : start, end, code)
  return splice(commentStart, end + (/^\n*/.exec(text.slice(end))?.[0].length ?? 0), '')
}

const indentationOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? ''

/** Models write a method flush left, or as it stands in its class, or so but for its first line. */
function indentedAs(code: string, indentation: string): string {
  if (code === '' || indentationOf(code) !== '') return code
  const lacksOnlyFirst = new RegExp(`\\n${indentation}[})\\]][^\\n]*$`).test(code)
  return lacksOnlyFirst ? indentation + code : indentCode(code, indentation)
}
