import type {Pageable} from '../../base/answer.ts'
import {pageable} from '../../base/paging/page.ts'
import {textPage} from '../../base/paging/pieces.ts'
import type {NamedPath} from '../../base/paths.ts'
import {clip, count, inline} from '../../base/wording.ts'
import {numbered, splitLines} from '../../services/text/lines.ts'
import {queryServers} from './client.ts'
import type {CodeContext} from './context.ts'
import {QUESTIONS, type SymbolPosition} from './protocol/operations.ts'
import {confineDefinitions, confineResults, describeSources, placeLine} from './views.ts'

const IMPLEMENTATIONS_SHOWN = 50

/** The answer of both tools that inspect. Its text, which ends in the body, pages by `offset`. */
export async function answerWithInspection(
  file: Pick<NamedPath, 'real'>,
  position: SymbolPosition,
  offset: number,
  context: CodeContext,
): Promise<Pageable> {
  const {result, sources, isComplete: isInTime} = await queryServers(QUESTIONS.inspect, file, position, context)
  const isComplete = isInTime && result.unresolved === 0
  if (result.unresolved > 0)
    context.warn(`${count(result.unresolved, 'more place')} may refer to it; find_references lists them.`)
  const [definition = null] = await confineDefinitions(result.definition ? [result.definition] : [], context)
  const isSecret = result.definition !== null && definition === null
  const body = result.definition && context.boundary.contains(result.definition.path) && !isSecret ? result.body : null
  const {signature, docs} = isSecret ? {signature: null, docs: ''} : result
  const implementations = result.implementations && confineResults(result.implementations, context)
  const references = confineResults(
    result.references.map((path) => ({path})),
    context,
  )
  const files = new Set(references.map(({path}) => path)).size

  const listed = implementations?.slice(0, IMPLEMENTATIONS_SHOWN) ?? []
  const isFromSyntax = sources.includes('syntax')
  const parts = [
    // What the syntax gives as the signature is the start of the body, and a docstring is within that.
    signature && !(isFromSyntax && body) && `${signature}\n`,
    docs && !(isFromSyntax && body?.text.includes(docs.split('\n', 1)[0] ?? '')) && `${docs}\n`,
    listed.length > 0 && `${count(implementations?.length ?? 0, 'implementation')}:\n${listed.map(placeLine).join('')}`,
    body ? numbered(splitLines(body.text, body.start_line)) : definition && placeLine(definition),
  ]
  const text = parts.filter(Boolean).join('\n')
  const title = result.symbol && !isSecret ? `${result.symbol.kind} ${result.symbol.name_path}` : result.name
  const where = definition ? ` at ${inline(definition.path)}:${definition.line}` : ''
  const amount = `${isComplete ? '' : 'at least '}${count(references.length, result.isByName ? 'use' : 'reference')}`
  const uses = `${amount}${result.isByName ? ' of that name' : ''} in ${count(files, 'file')}`
  return pageable(textPage(text, offset, context.budget), ({items, rest}) => {
    const content = items.join('')
    return {
      summary: `${title}${where}, with ${uses}${describeSources(sources)}`,
      data: {
        name: result.name,
        kind: result.symbol?.kind ?? null,
        definition,
        signature: signature && clip(signature, context.budget),
        docs: clip(docs, context.budget),
        // A body that takes several pages is in their `content` alone.
        body: offset === 0 && rest === 'none' ? (body?.text ?? null) : null,
        implementations: implementations && listed,
        reference_count: references.length,
        content,
        sources,
      },
      content,
      truncated: !isComplete,
      resume: {offset: offset + content.length},
    }
  })
}
