// All that a server knows of one symbol.
import type {Hover} from 'vscode-languageserver-protocol'
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {libraryOf} from '../../../services/access/libraries.ts'
import {handlesFile} from '../languages/projects.ts'
import type {Inspection, SymbolInfo} from '../protocol/findings.ts'
import type {SymbolPosition} from '../protocol/operations.ts'
import {concealClosedFiles} from './conceal.ts'
import {extentOf} from './extent.ts'
import {ifRefusedUse} from './failures.ts'
import {resolvePosition} from './position.ts'
import {definitionsOf, mentionsOf, referencesTo, withoutDeclarations} from './references.ts'
import type {Session} from './session.ts'
import {keyOf, placeOf, type Span, textOf} from './source.ts'
import {infoOf, symbolsOf} from './symbols.ts'

/** Nothing can implement a symbol of these kinds. */
const CONCRETE_KINDS = ['function', 'variable', 'constant']

const CODE_BLOCK = /```.*\n([\s\S]*?)\n?```/

export async function inspectPosition(session: Session, path: string, position: SymbolPosition): Promise<Inspection> {
  const at = await resolvePosition(session, path, position)
  const name = textOf(at)
  const mentions = await mentionsOf(session, name)
  const definitions = await definitionsOf(session, at, mentions).catch(ifRefusedUse([]))
  const hover = await hoverAt(session, at, definitions)
  if (definitions.length === 0 && hover === '')
    throw new ToolError(
      'not_found',
      `${session.spec.name} knows nothing of ${quoteClipped(name)} there`,
      'It may be in a comment, or not be defined. Call diagnostics.',
    )

  const isClosed = ({source}: Span): boolean => session.server.maskedFiles.has(source.path)
  const body = await findLongestBody(
    session,
    [...definitions, at].filter((span) => !isClosed(span)),
  )
  const definition = body?.at ?? definitions[0]
  const references = await withoutDeclarations(
    session,
    at,
    await referencesTo(session, at, mentions).catch(ifRefusedUse([])),
  )
  let implementations: Span[] | undefined
  if (body && CONCRETE_KINDS.includes(body.symbol.kind)) implementations = []
  else if (session.capabilities.implementationProvider) {
    await session.ifInTime('there was no time to look for implementations', async () => {
      implementations = await session.spansAt('textDocument/implementation', at).catch(ifRefusedUse([]))
    })
  }
  return {
    name,
    signature: CODE_BLOCK.exec(hover)?.[1] ?? null,
    // An index keeps the comments that are on disk, whatever mask the server has.
    docs: definitions.some(isClosed) ? '' : docsOf(hover),
    definition: definition ? placeOf(definition) : null,
    symbol: body?.symbol ?? null,
    body: body?.code ?? null,
    implementations:
      implementations?.filter((span) => !definition || keyOf(span) !== keyOf(definition)).map(placeOf) ?? null,
    references: references.map(({source}) => source.path),
  }
}

/** Empty where it could quote a closed file. */
async function hoverAt(session: Session, at: Span, definitions: Span[]): Promise<string> {
  const files = definitions.map(({source}) => source.path)
  const isConcealed = await concealClosedFiles(session, [at.source.path, ...files])
  const isOfLibrary = files.length > 0 && files.every((file) => libraryOf(file) && !session.call.closed.has(file))
  if (!isConcealed && !isOfLibrary) {
    session.call.withheld.add('words')
    return ''
  }
  return markdownOf(await session.requestAt<Hover | null>('textDocument/hover', at).catch(ifRefusedUse(null)))
}

/** Of a declaration and its definition, or of overloads, the longest has the code. */
async function findLongestBody(
  session: Session,
  spans: Span[],
): Promise<{at: Span; symbol: SymbolInfo; code: Inspection['body']} | undefined> {
  const bodies = []
  for (const {source, start, end} of spans.filter(({source}) => handlesFile(session.spec, source.path))) {
    const symbols = await symbolsOf(session, source)
    const symbol = symbols.find(({at}) => start <= at.start && at.start <= end)
    if (!symbol) continue
    const extent = extentOf(symbol, symbols)
    const code = {start_line: source.lineAt(extent.start), text: source.text.slice(extent.start, extent.end)}
    bodies.push({at: symbol.at, symbol: infoOf(symbol), code})
  }
  return bodies.sort((a, b) => b.code.text.length - a.code.text.length)[0]
}

const docsOf = (hover: string): string =>
  hover
    .replace(CODE_BLOCK, '')
    .replace(/^-{3,}$/gm, '')
    .replace(/\s*\n\s*\n/g, '\n\n')
    .trim()

function markdownOf(hover: Hover | null): string {
  return [hover?.contents ?? []].flat().map(markdownOfPart).join('\n\n').trim()
}

function markdownOfPart(part: string | {value: string; language?: string}): string {
  if (typeof part === 'string') return part
  return 'language' in part ? `\`\`\`\n${part.value}\n\`\`\`` : part.value
}
