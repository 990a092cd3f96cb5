// The replacement of a definition, and the insertion of code beside it.
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {type LanguageName, languageOf} from '../../../services/syntax/model/languages.ts'
import {CALLABLE_KINDS, type Region, regionKindAt} from '../../../services/syntax/model/model.ts'
import {findRegions} from '../../../services/syntax/syntax.ts'
import {lineStartOf, withLineFeeds} from '../../../services/text/line-ends.ts'
import type {ProposedEdit} from '../protocol/findings.ts'
import type {SymbolEdit} from '../protocol/operations.ts'
import type {Analyst} from './analyst.ts'
import {type Extent, extentOf} from './extent.ts'
import {noSuchSymbol, severalSymbols} from './position.ts'
import {infoOf, type SymbolNode, symbolsNamed} from './symbols.ts'

/** Works out the edit of a definition. Nothing is written here. */
export async function proposeEdit(analyst: Analyst, path: string, edit: SymbolEdit): Promise<ProposedEdit> {
  const source = await analyst.open(path)
  const symbols = await analyst.symbolsOf(source)
  const {line} = edit
  const onLine = symbols.filter(
    ({commentStart, end}) => line === undefined || (source.lineAt(commentStart) <= line && line <= source.lineAt(end)),
  )
  const [symbol, ...others] = symbolsNamed(onLine, edit.symbol)
  if (!symbol) await analyst.doubtIfUnparsed?.(source)
  if (!symbol) throw noSuchSymbol(analyst, source, symbols, edit.symbol)
  if (others.length > 0) throw severalSymbols([symbol, ...others], edit.symbol)

  const rewrite = {path, before: source.text, after: await applyEdit(symbol, edit)}
  const replaced = edit.operation === 'replace' ? symbol : undefined
  return {symbol: infoOf(symbol), rewrite, introduced: await analyst.checkEdit(rewrite, replaced)}
}

/** An edit of it by name would damage something else, or leave its comma behind. */
function refuseIfEntangled(
  {name, kind, definer, sharesDeclaration, isUnsure}: SymbolNode,
  {startsLine, endsLine}: Extent,
): void {
  if (isUnsure)
    throw new ToolError(
      'invalid_input',
      `${quoteClipped(name)} does not parse, so it is not sure where it ends`,
      'Call edit_file.',
    )
  const standsAlone = (startsLine && endsLine) || CALLABLE_KINDS.includes(kind) || definer !== undefined
  if (standsAlone && !sharesDeclaration) return
  const message = `${quoteClipped(name)} shares its declaration or its line with other code`
  throw new ToolError('invalid_input', message, 'Call edit_file.')
}

async function applyEdit(symbol: SymbolNode, edit: SymbolEdit): Promise<string> {
  const {text, path} = symbol.source
  const extent = extentOf(symbol)
  refuseIfEntangled(symbol, extent)
  const {commentStart, start, end, startsLine, endsLine} = extent
  const splice = (from: number, to: number, middle: string): string => text.slice(0, from) + middle + text.slice(to)
  const given = withLineFeeds(edit.text)
    .replace(/^\s*\n/, '')
    .trimEnd()
  const language = languageOf(path, text)
  const regions = language ? await findRegions(language, given) : guessRegions(given)
  const code = startsLine
    ? indentToFit(given, indentationOf(text.slice(start, end)), (offset) => isInLiteral(regions, offset, language))
    : given.trimStart()
  const separator = separatorOf(text, extent)
  if (edit.operation === 'insert-before') return splice(commentStart, commentStart, code + separator)
  if (edit.operation === 'insert-after') return splice(end, end, separator + code)
  if (code === '')
    return splice(commentStart, end + (startsLine && endsLine ? leadingLineEnds(text.slice(end)) : 0), '')
  // The comments above it and after it each stay, unless the new text has its own.
  const hasCommentAt = (offset: number): boolean => regionKindAt(regions, offset) === 'comment'
  const whole = code + (hasCommentAt(given.length - 1) ? '' : extent.lastComment)
  return hasCommentAt(given.search(/\S/)) ? replaceWithComment(symbol, extent, whole) : splice(start, end, whole)
}

/** In Lisp, the autoload cookie and the comment above it each stay unless the new text has its own. */
function replaceWithComment(
  {source: {text}, cookieStart}: SymbolNode,
  {commentStart, start, end}: Extent,
  code: string,
): string {
  if (cookieStart === undefined) return text.slice(0, commentStart) + code + text.slice(end)
  const cookieLine = lineStartOf(text, cookieStart)
  const comment = /^([ \t]*;(?!;;###).*\n)*/.exec(code)?.[0] ?? ''
  const rest = code.slice(comment.length)
  const cookie = /^\s*;;;###/.test(rest) ? '' : text.slice(cookieLine, start)
  return text.slice(0, comment === '' ? cookieLine : commentStart) + comment + cookie + rest + text.slice(end)
}

/** New code is set off from the definition as that is from its neighbours. */
function separatorOf(text: string, {commentStart, start, end, startsLine}: Extent): string {
  if (!startsLine) return ' '
  const before = trailingLineEnds(text.slice(Math.max(0, commentStart - 3), commentStart))
  const after = leadingLineEnds(text.slice(end, end + 3))
  const least = text.slice(start, end).includes('\n') ? 2 : 1
  return '\n'.repeat(Math.max(least, before, after))
}

const leadingLineEnds = (text: string): number => /^\n*/.exec(text)?.[0].length ?? 0

const trailingLineEnds = (text: string): number => /\n*$/.exec(text)?.[0].length ?? 0

const indentationOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? ''

/** For a language without a grammar: a comment at the start, and the strings that most languages let span lines. */
const guessRegions = (code: string): Region[] =>
  [...code.matchAll(/^\s*(\/[/*]|#\s|--|;;)|("""|'''|`)[\s\S]*?\2/g)].map(({index, 0: found, 1: comment}) => ({
    kind: comment ? 'comment' : 'string',
    start: index,
    end: index + found.length,
  }))

/** Python takes the indentation out of a docstring, and Lisp does not. */
function isInLiteral(regions: Region[], offset: number, language: LanguageName | undefined): boolean {
  const kind = regionKindAt(regions, offset)
  return kind === 'string' || (kind === 'docstring' && language === 'lisp')
}

/** Models write a method flush left, or indented as in its class, or indented in all but its first line. */
function indentToFit(code: string, indentation: string, isLiteral: (offset: number) => boolean): string {
  if (code === '' || indentationOf(code) !== '') return code
  const lacksOnlyFirst = new RegExp(`\\n${indentation}([})\\]][^\\n]*|end)$`).test(code)
  if (lacksOnlyFirst) return indentation + code
  return (
    indentation +
    code.replace(/\n(?=.)/g, (lineEnd, offset: number) => (isLiteral(offset) ? lineEnd : lineEnd + indentation))
  )
}
