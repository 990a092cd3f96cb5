// All that a server knows of one symbol.

import type {Hover} from 'vscode-languageserver-protocol'
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {libraryOf} from '../../../services/access/libraries.ts'
import {handlesFile} from '../languages/projects.ts'
import type {Inspection} from '../protocol/findings.ts'
import {accountForMentions} from './accounting.ts'
import {ifInTime} from './call.ts'
import {concealClosedFiles} from './conceal.ts'
import {describeBody} from './extent.ts'
import {ifRefusedReturn} from './failures.ts'
import {
  definitionsOf,
  mentionsOf,
  referencesTo,
  requestDeclarationsEarly,
  requestReferencesEarly,
  withoutDeclarations,
} from './references.ts'
import {symbolsOf} from './server-symbols.ts'
import type {Session} from './session.ts'
import {keyOf, longestFirst, placeOf, type Span, textOf} from './source.ts'
import type {SymbolNode} from './symbols.ts'

/** Nothing can implement a symbol of these kinds. */
const CONCRETE_KINDS = ['function', 'variable', 'constant']

const CODE_BLOCK = /```.*\n([\s\S]*?)\n?```/

export async function inspectWithServer(session: Session, at: Span): Promise<Inspection> {
  const name = textOf(at)
  await requestReferencesEarly(session, at)
  const definitions = await definitionsOf(session, at).catch(ifRefusedReturn([]))
  const hover = await hoverAt(session, at, definitions)
  if (definitions.length === 0 && hover === '')
    throw new ToolError(
      'not_found',
      `${session.spec.name} knows nothing of ${quoteClipped(name)} there`,
      'It may be in a comment, or not be defined. Call diagnostics.',
    )

  const isClosed = ({source}: Span): boolean => session.server.maskedFiles.has(source.path)
  const symbol = await findLongest(
    session,
    [...definitions, at].filter((span) => !isClosed(span)),
  )
  const definition = symbol?.at ?? definitions[0]
  requestDeclarationsEarly(session, at)
  const search = mentionsOf(session, name)
  const listed = await referencesTo(session, at, search).catch(ifRefusedReturn([]))
  const {counted, unresolved} = await accountForMentions(session, at, await search, listed)
  const references = await withoutDeclarations(session, at, counted)
  let implementations: Span[] | undefined
  if (symbol && CONCRETE_KINDS.includes(symbol.kind)) implementations = []
  else if (session.capabilities.implementationProvider) {
    await ifInTime(session.call, 'there was no time to look for implementations', async () => {
      implementations = await session.spansAt('textDocument/implementation', at).catch(ifRefusedReturn([]))
    })
  }
  return {
    name,
    signature: CODE_BLOCK.exec(hover)?.[1] ?? null,
    // An index keeps the comments that are on disk, whatever mask the server has.
    docs: definitions.some(isClosed) ? '' : docsInHover(hover),
    definition: definition ? placeOf(definition) : null,
    ...(symbol ? describeBody(symbol) : {symbol: null, body: null}),
    implementations:
      implementations?.filter((span) => !definition || keyOf(span) !== keyOf(definition)).map(placeOf) ?? null,
    references: references.map(({source}) => source.path),
    unresolved: unresolved.filter(({source}) => !session.call.closed.has(source.path)).length,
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
  return markdownOf(await session.requestAt<Hover | null>('textDocument/hover', at).catch(ifRefusedReturn(null)))
}

/** Of a declaration and its definition, or of overloads, the longest has the code. */
async function findLongest(session: Session, spans: Span[]): Promise<SymbolNode | undefined> {
  const found: SymbolNode[] = []
  for (const {source, start, end} of spans.filter(({source}) => handlesFile(session.spec, source.path))) {
    const symbol = (await symbolsOf(session, source)).find(({nameStart}) => start <= nameStart && nameStart <= end)
    if (symbol) found.push(symbol)
  }
  return found.sort(longestFirst)[0]
}

const docsInHover = (hover: string): string =>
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
