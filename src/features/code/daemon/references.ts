// A server's first answer can be partial. So it is shown each file that has the name, and asked again.
import {inline} from '../../../base/wording.ts'
import {handlesFile} from '../languages/projects.ts'
import {ifRefusedUse} from './failures.ts'
import {occurrencesIn} from './names.ts'
import type {Session} from './session.ts'
import {keyOf, type Source, type Span, textOf} from './source.ts'

/** Where a name stands as a word, in any file of the project. */
export async function mentionsOf(session: Session, name: string): Promise<Span[]> {
  const sources = await session.sourcesWith((text) => text.includes(name))
  return sources.flatMap((source) => occurrencesIn(source, name, session.spec))
}

/**
 * Sends the request, then shows the server each file that has the name and that it may not know, and sends it again.
 * `dependsOnOtherFiles` says that the answer is complete only if the server knows all of those files.
 */
async function requestCompleteSpans(
  session: Session,
  at: Span,
  mentions: Span[],
  {method, params, dependsOnOtherFiles}: {method: string; params?: object; dependsOnOtherFiles: boolean},
): Promise<Span[]> {
  const {spec, server} = session
  const request = (): Promise<Span[]> => session.spansAt(method, at, params)
  const wasReady = server.connection.isReady
  let spans = wasReady ? await request() : await request().catch(ifRefusedUse([]))
  const missedMentions = (): Span[] => (dependsOnOtherFiles ? inOtherFiles(mentions, spans) : [])
  await session.ifInTime(`${spec.name} had not read all of the project in time`, async () => {
    if (!wasReady || !server.connection.isReady) {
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
    .filter((source) => source.isOdd || mayBeUnknown(source))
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

/** The declarations are among them. */
export const referencesTo = (session: Session, at: Span, mentions: Span[]): Promise<Span[]> =>
  requestCompleteSpans(session, at, mentions, {
    method: 'textDocument/references',
    params: {context: {includeDeclaration: true}},
    dependsOnOtherFiles: true,
  })

/** To ask again without them would cost a second search, and servers differ on whether an import is a declaration. */
export async function withoutDeclarations(session: Session, at: Span, references: Span[]): Promise<Span[]> {
  const methods = session.capabilities.declarationProvider ? ['definition', 'declaration'] : ['definition']
  const declared = new Set<string>()
  await session.ifInTime('there was no time to take out the declaration', async () => {
    for (const method of methods) {
      const spans = await session.spansAt(`textDocument/${method}`, at).catch(ifRefusedUse([]))
      for (const span of spans) declared.add(keyOf(span))
    }
  })
  return references.filter((span) => !declared.has(keyOf(span)))
}

/** Where declarations are apart from definitions, the server must first have met the file with the definition. */
export const definitionsOf = (session: Session, at: Span, mentions: Span[]): Promise<Span[]> =>
  requestCompleteSpans(session, at, mentions, {
    method: 'textDocument/definition',
    dependsOnOtherFiles: session.spec.indexesOnOpen === true,
  })
