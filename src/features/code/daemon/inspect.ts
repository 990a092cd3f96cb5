import type {Hover} from 'vscode-languageserver-protocol'
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import type {Place, SymbolInfo, SymbolPosition} from '../languages/messages.ts'
import {takes} from '../languages/projects.ts'
import {extentOf} from './extent.ts'
import {unlessRefused} from './failures.ts'
import {resolvePosition} from './position.ts'
import {definitionsOf, mentionsOf, referencesTo, withoutDeclarations} from './references.ts'
import type {Session} from './session.ts'
import {keyOf, placeOf, type Span, textOf} from './source.ts'
import {infoOf, symbolsOf} from './symbols.ts'

export interface Inspection {
  name: string
  signature: string | null
  docs: string
  definition: Place | null
  symbol: SymbolInfo | null
  body: {start_line: number; text: string} | null
  /** Null where the server cannot tell. */
  implementations: Place[] | null
  /** The file of each reference, without the declaration. */
  references: string[]
}

const CONCRETE_KINDS = ['function', 'variable', 'constant']

const FENCED = /```.*\n([\s\S]*?)\n?```/

export async function inspect(session: Session, path: string, position: SymbolPosition): Promise<Inspection> {
  const at = await resolvePosition(session, path, position)
  const name = textOf(at)
  const mentions = await mentionsOf(session, name)
  const hover = markdownOf(await session.requestAt<Hover | null>('textDocument/hover', at).catch(unlessRefused(null)))
  const definitions = await definitionsOf(session, at, mentions).catch(unlessRefused([]))
  if (definitions.length === 0 && hover === '')
    throw new ToolError(
      'not_found',
      `${session.spec.name} knows nothing of ${quoteClipped(name)} there`,
      'It may be in a comment, or not be defined. Call diagnostics.',
    )

  const body = await bodyAmong(session, [...definitions, at])
  const definition = body?.at ?? definitions[0]
  const references = await withoutDeclarations(
    session,
    at,
    await referencesTo(session, at, mentions).catch(unlessRefused([])),
  )
  let implementations: Span[] | undefined
  if (body && CONCRETE_KINDS.includes(body.symbol.kind)) implementations = []
  else if (session.capabilities.implementationProvider) {
    await session.ifInTime('there was no time to look for implementations', async () => {
      implementations = await session.spansAt('textDocument/implementation', at).catch(unlessRefused([]))
    })
  }
  return {
    name,
    signature: FENCED.exec(hover)?.[1] ?? null,
    docs: hover
      .replace(FENCED, '')
      .replace(/^-{3,}$/gm, '')
      .replace(/\s*\n\s*\n/g, '\n\n')
      .trim(),
    definition: definition ? placeOf(definition) : null,
    symbol: body?.symbol ?? null,
    body: body?.text ?? null,
    implementations:
      implementations?.filter((span) => !definition || keyOf(span) !== keyOf(definition)).map(placeOf) ?? null,
    references: references.map(({source}) => source.path),
  }
}

/** Of a declaration and its definition, or of overloads, the longest has the code. */
async function bodyAmong(
  session: Session,
  spans: Span[],
): Promise<{at: Span; symbol: SymbolInfo; text: Inspection['body']} | undefined> {
  const bodies = []
  for (const {source, start, end} of spans.filter(({source}) => takes(session.spec, source.path))) {
    const symbols = await symbolsOf(session, source)
    const symbol = symbols.find(({at}) => start <= at.start && at.start <= end)
    if (!symbol) continue
    const extent = extentOf(symbol, symbols)
    const text = {start_line: source.lineAt(extent.start), text: source.text.slice(extent.start, extent.end)}
    bodies.push({at: symbol.at, symbol: infoOf(symbol), text})
  }
  return bodies.sort((a, b) => b.text.text.length - a.text.text.length)[0]
}

function markdownOf(hover: Hover | null): string {
  return [hover?.contents ?? []]
    .flat()
    .map((part) =>
      typeof part === 'string' ? part : 'language' in part ? `\`\`\`\n${part.value}\n\`\`\`` : part.value,
    )
    .join('\n\n')
    .trim()
}
