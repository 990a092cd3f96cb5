// A server's list of references can be partial, and looks like any other. So each place where the name stands in code
// must be on the list, or be shown to be another symbol by its own definition. What is neither is unresolved.

import {extname} from 'node:path'
import {languageOf} from '../../../services/syntax/model/languages.ts'
import {CALLABLE_KINDS, covers, isProse, type Region, regionKindAt} from '../../../services/syntax/model/model.ts'
import {handlesFile} from '../languages/projects.ts'
import {ifInTime} from './call.ts'
import {ifRefusedReturn} from './failures.ts'
import type {Session} from './session.ts'
import {keyOf, type Span, sortedSpans} from './source.ts'
import {regionsOf, syntaxSymbolsOf} from './syntax.ts'
import {untouchedBy} from './uncounted.ts'

export interface Account {
  /** The server's references, with those that it has missed. */
  counted: Span[]
  missed: Span[]
  unresolved: Span[]
}

/** By an extension of a language, those of other files that hold its code, and that its server does not read. */
const HOSTS: Record<string, string[]> = {
  '.ts': ['.vue', '.svelte', '.astro'],
  '.py': ['.pyx', '.pxd', '.pyw'],
  '.c': ['.inc', '.inl', '.ipp', '.tpp', '.cu', '.cuh', '.ino', '.m', '.mm', '.y', '.l'],
}

export async function accountForMentions(
  session: Session,
  at: Span,
  mentions: Span[],
  references: Span[],
): Promise<Account> {
  const inCode = await keepCode(session, untouchedBy(references, mentions))
  if (inCode.length === 0) return {counted: references, missed: [], unresolved: []}

  const missed: Span[] = []
  const unsettled = new Set(inCode)
  await ifInTime(session.call, 'there was no time to ask what each occurrence of the name is', async () => {
    const origins = await findOrigins(session, at)
    const sought = await describeSought(origins[0] ?? at, references)
    for (const span of inCode) if (!(await isWithinReach(span, sought))) unsettled.delete(span)
    const originsOf = new Map<Span, Span[]>()
    const readable = [...unsettled].filter(({source}) => handlesFile(session.spec, source.path))
    try {
      await session.inBatches(readable, async (span) => {
        const own = await findOrigins(session, span)
        originsOf.set(span, own)
        if (own.length > 0 || (await isHarmless(span, sought))) unsettled.delete(span)
      })
    } finally {
      missed.push(...(await findMissed(session, at, [...origins, ...references], originsOf)))
    }
  })
  return {counted: sortedSpans([...references, ...missed]), missed, unresolved: [...unsettled]}
}

/** One that is found may be the definition of more, as the override of a method is. */
async function findMissed(session: Session, at: Span, known: Span[], originsOf: Map<Span, Span[]>): Promise<Span[]> {
  const identity = new Set(known.map(keyOf))
  const pending = new Map(originsOf)
  const missed: Span[] = []
  for (;;) {
    const candidates = [...pending].filter(([, origins]) => origins.some((origin) => identity.has(keyOf(origin))))
    if (candidates.length === 0) return missed
    for (const [span] of candidates) {
      pending.delete(span)
      if (!(await isConfirmed(session, span, at))) continue
      missed.push(span)
      identity.add(keyOf(span))
    }
  }
}

async function keepCode({spec}: Session, mentions: Span[]): Promise<Span[]> {
  const hosts = Object.keys(spec.extensions).flatMap((extension) => HOSTS[extension] ?? [])
  const inCode: Span[] = []
  for (const span of mentions) {
    const {source, start} = span
    const isKept = handlesFile(spec, source.path)
      ? !isProse(regionKindAt((await regionsOf(source)) ?? [], start))
      : hosts.includes(extname(source.path))
    if (isKept) inCode.push(span)
  }
  return inCode
}

/** Where what stands there is defined. For clangd, a declaration and its definition each lead to the other. */
export async function findOrigins(session: Session, at: Span): Promise<Span[]> {
  const methods = session.spec.indexesOnOpen ? ['definition', 'declaration'] : ['definition']
  const origins: Span[] = []
  for (const method of methods)
    origins.push(...(await session.spansAt(`textDocument/${method}`, at).catch(ifRefusedReturn([]))))
  return session.spec.indexesOnOpen && origins.length > 0 ? [...origins, at] : origins
}

/**
 * A definition can mislead: a shorthand such as `{side}` is two symbols, and TypeScript's server follows an alias. So the
 * references from there must lead back, unless the server is one whose references are known to be partial.
 */
async function isConfirmed(session: Session, span: Span, at: Span): Promise<boolean> {
  if (session.spec.readsOthersFromDisk || session.spec.indexesOnOpen) return true
  const params = {context: {includeDeclaration: true}}
  const references = await session.spansAt('textDocument/references', span, params).catch(ifRefusedReturn([]))
  const wanted = new Set([at, ...(await findOrigins(session, at))].map(keyOf))
  return references.some((reference) => wanted.has(keyOf(reference)))
}

interface Sought {
  definition: Span
  /** For a local variable or a parameter, its function. */
  scope: Region | undefined
  /** The names of the functions and classes around it, if a keyword argument can stand for it. */
  owners: string[]
}

async function describeSought(definition: Span, references: Span[]): Promise<Sought> {
  const {source, start} = definition
  const regions = (await regionsOf(source)) ?? []
  const symbols = (await syntaxSymbolsOf(source)) ?? []
  const own = symbols.find(({nameStart}) => nameStart === start)
  const around = symbols.filter((symbol) => symbol !== own && covers(symbol, start))
  const owners = own && [...CALLABLE_KINDS, 'class'].includes(own.kind) ? [] : around.map(({name}) => name)
  const scope = regions.findLast((region) => region.kind === 'function' && covers(region, start))
  if (!scope || own || regionKindAt(regions, start) === 'label') return {definition, scope: undefined, owners}
  for (const span of references) {
    const isInScope = span.source.path === source.path && covers(scope, span.start)
    if (isMember(span) || !(isInScope || (await isLabel(span)))) return {definition, scope: undefined, owners}
  }
  return {definition, scope, owners}
}

const isMember = ({source, start}: Span): boolean =>
  /(?<!\.)(\.|->)$/.test(source.text.slice(Math.max(0, start - 2), start))

const isLabel = async ({source, start}: Span): Promise<boolean> =>
  regionKindAt((await regionsOf(source)) ?? [], start) === 'label'

/** What is called by the innermost parenthesis that is open at a place. */
function calleeAround({source: {text}, start}: Span): string | undefined {
  let depth = 0
  for (let offset = start; offset >= 0; offset--) {
    depth += Number(text[offset] === ')') - Number(text[offset] === '(')
    if (depth < 0) return /\w*$/.exec(text.slice(Math.max(0, offset - 100), offset))?.[0]
  }
  return undefined
}

/** A local name is out of reach outside its function, but for the keyword of an argument. */
async function isWithinReach(span: Span, sought: Sought): Promise<boolean> {
  const {scope, definition} = sought
  if (!scope || (await isLabel(span))) return true
  return span.source.path === definition.source.path && covers(scope, span.start) && !isMember(span)
}

/** For a place of which the server knows nothing. Without a grammar, that is taken for a comment or a string. */
async function isHarmless(span: Span, sought: Sought): Promise<boolean> {
  if (!(await regionsOf(span.source))) return languageOf(span.source.path) === undefined
  return (await isLabel(span)) && !sought.owners.includes(calleeAround(span) ?? '')
}
