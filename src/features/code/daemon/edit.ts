// The replacement of a definition, and the insertion of code beside it.
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {withLineFeeds} from '../../../services/text/line-ends.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ProposedEdit} from '../protocol/findings.ts'
import type {SymbolEdit} from '../protocol/operations.ts'
import {findIntroducedProblems} from './diagnostics.ts'
import {COMMENT, type Extent, extentOf} from './extent.ts'
import {ifRefusedUse} from './failures.ts'
import {noSuchSymbol, severalSymbols, symbolsNamed} from './position.ts'
import {mentionsOf, referencesTo} from './references.ts'
import type {Session} from './session.ts'
import {CALLABLE_KINDS, infoOf, type SymbolNode, symbolsOf} from './symbols.ts'
import {indentCode} from './syntax.ts'

/** Works out the edit of a definition. Nothing is written here. */
export async function proposeEdit(session: Session, path: string, edit: SymbolEdit): Promise<ProposedEdit> {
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
  refuseIfRangeMisleads(symbol, extent, line)
  const rewrite = {path, before: source.text, after: applyEdit(source.text, extent, edit)}
  const mentions = edit.operation === 'replace' ? await mentionsOf(session, symbol.name) : []
  // A file may use it under another name.
  const references = mentions.length > 0 ? await referencesTo(session, symbol.at, mentions).catch(ifRefusedUse([])) : []
  const dependents = [...references, ...mentions]
    .map(({source}) => source.path)
    .filter((file) => handlesFile(session.spec, file))
  return {symbol: infoOf(symbol), rewrite, introduced: await findIntroducedProblems(session, [rewrite], dependents)}
}

/** Where the server's range holds more or less than the symbol, an edit by name would damage something else. */
function refuseIfRangeMisleads(
  {source, name, kind, start, at, parent}: SymbolNode,
  extent: Extent,
  line: number | undefined,
): void {
  const lineStart = (offset: number): number => source.boundsOfLine(source.lineAt(offset))[0]
  const standsAlone = CALLABLE_KINDS.includes(kind) && /(^|[{};:])\s*$/.test(source.text.slice(lineStart(start), start))
  if (!extent.isWholeLines && !standsAlone)
    throw new ToolError(
      'invalid_input',
      `${quoteClipped(name)} shares its declaration or its line with other code`,
      'Call edit_file.',
    )

  // A server may list only the last of two definitions, such as a property's getter and setter.
  const opening = source.text.slice(lineStart(at.start), at.end + 1)
  const definitionCount = source.text.slice(parent?.start, parent?.end).split(`\n${opening}`).length - 1
  if (line === undefined && definitionCount > 1 && /\w\s+\w+\W$/.test(opening))
    throw new ToolError(
      'ambiguous',
      `${quoteClipped(name)} is defined ${definitionCount} times`,
      `Pass line ${source.lineAt(at.start)} for the one there, or call edit_file.`,
    )
}

function applyEdit(text: string, extent: Extent, edit: SymbolEdit): string {
  const {commentStart, start, end, isWholeLines} = extent
  const splice = (from: number, to: number, middle: string): string => text.slice(0, from) + middle + text.slice(to)
  const trimmed = withLineFeeds(edit.text)
    .replace(/^\s*\n/, '')
    .trimEnd()
  const code = isWholeLines ? indentToFit(trimmed, indentationOf(text.slice(start, end))) : trimmed.trimStart()
  if (edit.operation === 'insert-before') return splice(commentStart, commentStart, code + separatorOf(text, extent))
  if (edit.operation === 'insert-after') return splice(end, end, separatorOf(text, extent) + code)
  if (code === '' && isWholeLines) return splice(commentStart, end + leadingLineEnds(text.slice(end)), '')
  return splice(COMMENT.test(code) ? commentStart : start, end, code)
}

/** New code is set off from the definition as that is from its neighbours. */
function separatorOf(text: string, {commentStart, start, end, isWholeLines}: Extent): string {
  if (!isWholeLines) return ' '
  const before = trailingLineEnds(text.slice(Math.max(0, commentStart - 3), commentStart))
  const after = leadingLineEnds(text.slice(end, end + 3))
  const least = text.slice(start, end).includes('\n') ? 2 : 1
  return '\n'.repeat(Math.max(least, before, after))
}

const leadingLineEnds = (text: string): number => /^\n*/.exec(text)?.[0].length ?? 0

const trailingLineEnds = (text: string): number => /\n*$/.exec(text)?.[0].length ?? 0

const indentationOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? ''

/** Models write a method flush left, or indented as in its class, or indented in all but its first line. */
function indentToFit(code: string, indentation: string): string {
  if (code === '' || indentationOf(code) !== '') return code
  const lacksOnlyFirst = new RegExp(`\\n${indentation}[})\\]][^\\n]*$`).test(code)
  return lacksOnlyFirst ? indentation + code : indentCode(code, indentation)
}
