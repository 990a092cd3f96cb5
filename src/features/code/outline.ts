// The outline of a file. The syntax layer gives it within the call; only a language without a grammar needs its server.
import type {Pageable} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import {describePage, pageable, pageOf} from '../../base/paging/page.ts'
import type {NamedPath} from '../../base/paths.ts'
import {byteSize, inline} from '../../base/wording.ts'
import {isJson, type LanguageName, languageOf} from '../../services/syntax/model/languages.ts'
import {findDefinitions, findFaults, maxLengthOf} from '../../services/syntax/syntax.ts'
import {openText, readSample} from '../../services/text/file.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import type {CodeContext} from './context.ts'
import {outlineOf, passesFilter} from './daemon/outline.ts'
import {Source} from './daemon/source.ts'
import {toSymbolNode} from './daemon/symbols.ts'
import type {OutlineEntry} from './protocol/findings.ts'
import {QUESTIONS, type SymbolFilter} from './protocol/operations.ts'
import {describeSources, linesOf} from './views.ts'

interface Outline {
  entries: OutlineEntry[]
  sources: string[]
}

export async function answerWithOutline(
  path: NamedPath,
  filter: SymbolFilter,
  offset: number,
  context: CodeContext,
): Promise<Pageable> {
  const {entries, sources} = (await outlineBySyntax(path, context)) ?? (await outlineByServer(path, context))
  const symbols = entries.filter((entry) => passesFilter(entry, filter))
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
  }))
}

export const withoutLabel = ({label: _, ...entry}: OutlineEntry): object => entry

async function outlineBySyntax(path: NamedPath, context: CodeContext): Promise<Outline | undefined> {
  const language = languageOf(path.real) ?? languageOf(path.real, readSample(path.real, 200).head.toString())
  if (!language || isJson(language)) return undefined
  const file = await openText(path, context)
  if (file.size > maxLengthOf(language)) return outlineLargeFile(path, language, context)
  let raw = ''
  for await (const chunk of file.chunks()) raw += chunk
  const source = new Source(path.real, withLineFeeds(raw, file.lineEnding))
  if (language === 'lisp') {
    const [fault] = await findFaults(language, source.text)
    if (fault) context.warn(`At line ${source.lineAt(fault.cause ?? fault.start)}, ${fault.message}.`)
  }
  const definitions = await findDefinitions(language, source.text)
  return {entries: outlineOf(definitions.map((definition) => toSymbolNode(source, definition))), sources: ['syntax']}
}

async function outlineLargeFile(path: NamedPath, language: LanguageName, context: CodeContext): Promise<Outline> {
  try {
    return await outlineByServer(path, context)
  } catch (error) {
    if (!(error instanceof ToolError && ['too_large', 'invalid_input'].includes(error.code))) throw error
    const message = `${inline(path.shown)} has over ${byteSize(maxLengthOf(language))}, which is too large to be parsed`
    throw new ToolError('too_large', message, 'Call search_in_files.')
  }
}

async function outlineByServer(path: NamedPath, context: CodeContext): Promise<Outline> {
  const {queryServers} = await import('./client.ts')
  const {result, sources} = await queryServers(QUESTIONS.outline, path, null, context)
  return {entries: result, sources}
}
