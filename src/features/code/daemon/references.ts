// A server's first answer can be partial. So it is shown each file that has the name, and asked again.

import {setImmediate as nextTurn} from 'node:timers/promises'
import {inline} from '../../../base/wording.ts'
import {handlesFile} from '../languages/projects.ts'
import {ifInTime} from './call.ts'
import {ifRefusedReturn} from './failures.ts'
import {occurrencesIn} from './names.ts'
import type {Session} from './session.ts'
import {containing, keyOf, type Source, type Span, textOf} from './source.ts'
import {syntaxSymbolsOf} from './syntax.ts'

/** The requests that are made along with a search take this many turns of the loop to go out. */
const TURNS_TO_SEND = 4

const WITH_DECLARATIONS = {context: {includeDeclaration: true}}

/** Where a name stands as a word, in those files of the project that pass the test. The server can work meanwhile. */
export async function mentionsOf(session: Session, name: string, test = containing(name)): Promise<Span[]> {
  for (let turn = 0; turn < TURNS_TO_SEND; turn++) await nextTurn()
  const sources = await session.sourcesWith(test)
  return sources.flatMap((source) => occurrencesIn(source, name, session.spec))
}

/**
 * Sends the request, then shows the server each file that has the name and that it may not know, and sends it again.
 * `dependsOnOtherFiles` says that the answer is complete only if the server knows all of those files.
 */
async function requestCompleteSpans(
  session: Session,
  at: Span,
  search: Promise<Span[]>,
  {method, params, dependsOnOtherFiles}: {method: string; params?: object; dependsOnOtherFiles: boolean},
): Promise<Span[]> {
  const {spec, server} = session
  const request = (): Promise<Span[]> => session.spansAt(method, at, params)
  const requestAtOnce = async (): Promise<{spans: Span[]; wasReady: boolean}> => {
    if (!server.connection.isReady) return {spans: await request().catch(ifRefusedReturn([])), wasReady: false}
    return {spans: await request(), wasReady: server.connection.isReady}
  }
  const [first, mentions] = await Promise.all([requestAtOnce(), search])
  let {spans} = first
  const missedMentions = (): Span[] => (dependsOnOtherFiles ? inOtherFiles(mentions, spans) : [])
  await ifInTime(session.call, `${spec.name} had not read all of the project in time`, async () => {
    if (!first.wasReady || !server.connection.isReady) {
      await session.whenReady()
      spans = await request()
    }
    const sources = sourcesToShow(session, mentions, missedMentions())
    if (sources.length === 0) return
    await session.show(sources)
    spans = await request()
  })
  if (spec.indexesOnOpen) doubtUnfollowedFiles(session, missedMentions())
  if (spec.readsOthersFromDisk) await doubtUnsavedFiles(session, at)
  return spans
}

/** The mentions in the files that have none of the spans. */
function inOtherFiles(mentions: Span[], spans: Span[]): Span[] {
  const covered = new Set(spans.map(({source}) => source.path))
  return mentions.filter(({source}) => !covered.has(source.path))
}

/** The files with the name that the server may have passed over, or whose columns it would count wrongly by itself. */
function sourcesToShow({spec, server}: Session, mentions: Span[], missedMentions: Span[]): Source[] {
  const missedFiles = new Set(missedMentions.map(({source}) => source.path))
  const mayBeUnknown = ({path}: Source): boolean =>
    missedFiles.has(path) && !spec.seesWholeProject && !server.connection.launch.indexed?.has(path)
  return [...new Set(mentions.map(({source}) => source))]
    .filter(({path, text}) => handlesFile(spec, path) && server.shownTexts.get(path) !== text)
    .filter((source) => source.hasOddEncoding || mayBeUnknown(source))
}

function doubtUnfollowedFiles({spec, server, call}: Session, missedMentions: Span[]): void {
  const mention = missedMentions.find(
    ({source}) => server.unfollowedFiles.has(source.path) && !call.closed.has(source.path),
  )
  if (!mention) return
  const file = inline(call.showPath(mention.source.path))
  call.doubts.add(`${spec.name} cannot follow ${file}: ${spec.cannotFollow?.cause}`)
}

async function doubtUnsavedFiles(session: Session, at: Span): Promise<void> {
  for (const {path, text} of session.unsaved.filter(
    ({path}) => path !== at.source.path && handlesFile(session.spec, path),
  )) {
    const saved = await session.inventory.sourceOf(path)
    if ([text, saved?.text].some((each) => each?.includes(textOf(at))))
      session.call.doubts.add(
        `${session.spec.name} cannot see the unsaved changes of ${inline(session.call.showPath(path))}`,
      )
  }
}

/** The declarations are among them. `search` is what `mentionsOf` has just returned for the name. */
export const referencesTo = (session: Session, at: Span, search: Promise<Span[]>): Promise<Span[]> =>
  requestCompleteSpans(session, at, search, {
    method: 'textDocument/references',
    params: WITH_DECLARATIONS,
    dependsOnOtherFiles: true,
  })

const declarationMethodsOf = ({capabilities}: Session): string[] =>
  capabilities.declarationProvider
    ? ['textDocument/definition', 'textDocument/declaration']
    : ['textDocument/definition']

/**
 * The session keeps the answer for `referencesTo`, unless the server is shown another file before that. From the place
 * of a definition that is rare, but for a server that indexes files as they are opened.
 */
export async function requestReferencesEarly(session: Session, at: Span): Promise<void> {
  const isDefinition = (await syntaxSymbolsOf(at.source))?.some(({nameStart}) => nameStart === at.start)
  if (isDefinition && !session.spec.indexesOnOpen)
    session.requestEarly('textDocument/references', at, WITH_DECLARATIONS)
}

/** The server then answers along with the references, and the session keeps that for `withoutDeclarations`. */
export function requestDeclarationsEarly(session: Session, at: Span): void {
  for (const method of declarationMethodsOf(session)) session.requestEarly(method, at)
}

/** To ask again without them would cost a second search, and servers differ on whether an import is a declaration. */
export async function withoutDeclarations(session: Session, at: Span, references: Span[]): Promise<Span[]> {
  const declared = new Set<string>()
  await ifInTime(session.call, 'there was no time to take out the declaration', async () => {
    for (const method of declarationMethodsOf(session)) {
      const spans = await session.spansAt(method, at).catch(ifRefusedReturn([]))
      for (const span of spans) declared.add(keyOf(span))
    }
  })
  return references.filter((span) => !declared.has(keyOf(span)))
}

/** Where declarations are apart from definitions, the server must first have met the file with the definition. */
export function definitionsOf(session: Session, at: Span): Promise<Span[]> {
  const dependsOnOtherFiles = session.spec.indexesOnOpen === true
  const search = mentionsOf(session, textOf(at), dependsOnOtherFiles ? undefined : ({hasOddEncoding}) => hasOddEncoding)
  return requestCompleteSpans(session, at, search, {method: 'textDocument/definition', dependsOnOtherFiles})
}
