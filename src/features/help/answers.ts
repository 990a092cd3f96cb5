// The four kinds of answer that search_emacs_help gives.

import type {Pageable} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import {describePage, pageable} from '../../base/paging/page.ts'
import {textPage} from '../../base/paging/pieces.ts'
import {realPath} from '../../base/paths.ts'
import {inline, quoteClipped} from '../../base/wording.ts'
import {secretError} from '../../services/access/secrets.ts'
import type {SymbolDescription} from '../../services/emacs/shapes.ts'
import {type Answered, callAnyEmacs, describeEmacs, type HelpContext, keywordsOf, looksSecret} from './help.ts'
import {findManuals, type InfoNode, searchManuals} from './info.ts'

const HITS_PER_PAGE = 25

/** Of a longer node, only the part about the entry is shown. */
const MAX_NODE_LENGTH = 8000
const LINES_OF_PART = 50

export async function searchSymbols(
  query: string,
  offset: number,
  context: Pick<HelpContext, 'bridge' | 'env' | 'signal' | 'warn'>,
): Promise<Pageable> {
  const words = keywordsOf(query)
  const exactName = query.trim().replaceAll(/\s+/g, '-')
  const request = {words, exactName, fewest: Math.ceil(words.length / 2), offset, limit: HITS_PER_PAGE}
  const answered = await callAnyEmacs('apropos', request, context)
  const {hits, total, wordsFound} = answered.result
  if (total > 0 && wordsFound < words.length)
    context.warn(`Nothing has all the words; these have ${wordsFound} of ${words.length}.`)
  const items = hits.map(({name, type, signature, doc, library, obsolete}) => ({
    name,
    type: obsolete ? `obsolete ${type}` : type,
    signature,
    doc: doc.split('\n', 1)[0] ?? '',
    library,
  }))
  return pageable({items, offset, total, rest: offset + items.length < total ? 'more' : 'none'}, (page) => ({
    summary: `${describePage(page, 'symbol', 'symbols', `for ${quoteClipped(query)}`)}, in ${describeEmacs(answered)}`,
    data: {emacs: answered.emacs, hits: page.items, total},
    content: page.items
      .map(
        ({name, type, signature, doc, library}) =>
          `${signature ?? name} [${[type, library].filter(Boolean).join(', ')}] ${doc}\n`,
      )
      .join(''),
  }))
}

export const describeSymbol = (
  name: string,
  kind: 'function' | 'variable',
  withValue: boolean,
  context: Pick<HelpContext, 'bridge' | 'env' | 'signal'>,
): Promise<Answered<SymbolDescription>> => callAnyEmacs('describe', {name, kind, withValue}, context)

export function descriptionPage(answered: Answered<SymbolDescription>, offset: number, budget: number): Pageable {
  const {name, type, signature, doc, library, aliasOf, obsolete, keys, value} = answered.result
  const facts = [
    signature,
    aliasOf && `An alias for ${aliasOf}.`,
    obsolete && `Obsolete ${obsolete}.`,
    keys.length > 0 && `Keys: ${keys.join(', ')}`,
    doc || 'Not documented.',
    value !== null && `Value: ${value}`,
  ]
  const data = {name, type, signature, library, alias_of: aliasOf, obsolete, keys, has_value: value !== null}
  const title = `${inline(name)}, a ${type}${library ? ` from ${library}` : ''}`
  return documentPage(answered, title, facts.filter(Boolean).join('\n'), data, offset, budget)
}

/** A library on the load path can be read wherever it lies. Any other file, such as an init file, follows the roots. */
export async function findSource(
  query: string,
  offset: number,
  context: Pick<HelpContext, 'boundary' | 'bridge' | 'budget' | 'env' | 'signal'>,
): Promise<Pageable> {
  const {boundary} = context
  const answered = await callAnyEmacs('source', {name: query}, context)
  const {name, kind, file, line, isLibrary, text} = answered.result
  if (!isLibrary) boundary.admit(file)
  if (boundary.secrets.has(realPath(file)) || (kind === 'variable' && [name, query].some(looksSecret)))
    throw secretError(name)
  const path = boundary.show(file)
  return documentPage(
    answered,
    `the source of ${inline(name)}, at ${inline(path)}:${line}`,
    text,
    {name, path, line},
    offset,
    context.budget,
  )
}

export async function findInManuals(query: string, offset: number, context: HelpContext): Promise<Pageable> {
  const answered = await callAnyEmacs('info-folders', {}, context)
  const manuals = findManuals(answered.result)
  const [best, ...rest] = context.compute(() => searchManuals(manuals, query, keywordsOf(query)))
  const missingNote = manuals.has('elisp')
    ? ''
    : " Emacs's own manuals are not installed (Debian has them in emacs-common-non-dfsg)."
  if (!best)
    throw new ToolError(
      'not_found',
      `No index of a manual has ${quoteClipped(query)}`,
      `Try fewer words, or kind apropos.${missingNote}`,
    )
  if (missingNote) context.warn(missingNote.trim())
  const others = rest.map(({name}) => name)
  const more = others.length > 0 ? `\n\nAlso in these nodes; pass one as the query: ${others.join('; ')}` : ''
  return documentPage(
    answered,
    best.name,
    relevantPartOf(best).trim() + more,
    {node: best.name, other_nodes: others},
    offset,
    context.budget,
  )
}

function relevantPartOf({name, text, line}: InfoNode): string {
  if (!line || text.length <= MAX_NODE_LENGTH) return text
  const part = text
    .split('\n')
    .slice(line, line + LINES_OF_PART)
    .join('\n')
  return `…\n${part}\n…\n\nThis is part of a long node. For all of it, pass ${name} as the query.`
}

function documentPage(
  answered: Answered<unknown>,
  title: string,
  text: string,
  data: object,
  offset: number,
  budget: number,
): Pageable {
  return pageable(textPage(text, offset, budget), ({items}) => {
    const content = items.join('')
    return {
      summary: `${title}, in ${describeEmacs(answered)}`,
      data: {emacs: answered.emacs, ...data, content},
      content,
      resume: {offset: offset + content.length},
    }
  })
}
