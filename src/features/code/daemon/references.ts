// A server's first answer can be partial, and looks like any other. So it is held against a search of the text.
import {inline} from '../../../base/wording.ts'
import type {Place} from '../languages/messages.ts'
import {occurrencesOf} from '../languages/names.ts'
import {takes} from '../languages/projects.ts'
import {unlessRefused} from './failures.ts'
import type {Session} from './session.ts'
import {inOrder, keyOf, placeOf, type Source, type Span, textOf} from './source.ts'

/** More than this many of a name's other uses tell nothing but that it is common. */
const MAX_UNACCOUNTED = 2000

/** Where a name stands as a word, in any file of the project. */
export async function mentionsOf(session: Session, name: string): Promise<Span[]> {
  const sources = await session.sourcesWith((text) => text.includes(name))
  return sources.flatMap((source) =>
    occurrencesOf(name, source.text, session.spec).map((start) => ({source, start, end: start + name.length})),
  )
}

/**
 * Asks, then shows the server each file that has the name and that it may not know, and asks again. `isSettled` says
 * that an answer needs no more than that.
 */
async function askThoroughly(
  session: Session,
  at: Span,
  mentions: Span[],
  ask: () => Promise<Span[]>,
  isSettled: (spans: Span[]) => boolean,
): Promise<Span[]> {
  const {spec, server} = session
  const wasReady = server.connection.isReady
  let spans = await (wasReady ? ask() : ask().catch(unlessRefused([])))
  const unshown = (): Source[] => {
    const covered = new Set(spans.map(({source}) => source.path))
    const isSuspect = ({path}: Source): boolean =>
      !isSettled(spans) && !spec.seesWholeProject && !covered.has(path) && !server.connection.launch.indexed?.has(path)
    return [...new Set(mentions.map(({source}) => source))].filter(
      (source) =>
        server.shown.get(source.path) !== source.text &&
        takes(spec, source.path) &&
        (source.isOdd || isSuspect(source)),
    )
  }
  await session.ifInTime(`${spec.name} had not read all of the project in time`, async () => {
    if (!wasReady || !server.connection.isReady) {
      await session.whenReady()
      spans = await ask()
    }
    const sources = unshown()
    if (sources.length === 0) return
    await session.show(sources)
    spans = await ask()
  })
  const covered = new Set(spans.map(({source}) => source.path))
  const unseen = isSettled(spans)
    ? undefined
    : mentions.find(({source: {path}}) => server.blind.has(path) && !covered.has(path))
  if (unseen && spec.indexesOnOpen)
    session.call.doubts.add(
      `${spec.name} cannot follow ${inline(session.call.name(unseen.source.path))}: ${spec.blindSpot?.cause}`,
    )
  if (spec.readsOthersFromDisk) await doubtUnsaved(session, at)
  return spans
}

async function doubtUnsaved(session: Session, at: Span): Promise<void> {
  for (const {path, text} of session.unsaved.filter(({path}) => path !== at.source.path && takes(session.spec, path))) {
    const saved = await session.inventory.sourceOf(path)
    if ([text, saved?.text].some((each) => each?.includes(textOf(at))))
      session.call.doubts.add(
        `${session.spec.name} cannot see the unsaved changes of ${inline(session.call.name(path))}`,
      )
  }
}

/** With the declarations. */
export const referencesTo = (session: Session, at: Span, mentions: Span[]): Promise<Span[]> =>
  askThoroughly(
    session,
    at,
    mentions,
    () => session.spansAt('textDocument/references', at, {context: {includeDeclaration: true}}),
    () => false,
  )

/** To ask for the references a second time would cost a second search, and servers differ on whether an import is one. */
export async function withoutDeclarations(session: Session, at: Span, references: Span[]): Promise<Span[]> {
  const methods = session.capabilities.declarationProvider ? ['definition', 'declaration'] : ['definition']
  const declared = new Set<string>()
  await session.ifInTime('there was no time to take out the declaration', async () => {
    for (const method of methods)
      for (const span of await session.spansAt(`textDocument/${method}`, at).catch(unlessRefused([])))
        declared.add(keyOf(span))
  })
  return references.filter((span) => !declared.has(keyOf(span)))
}

/** Where declarations are apart from definitions, the server must first have met the file with the definition. */
export const definitionsOf = (session: Session, at: Span, mentions: Span[]): Promise<Span[]> =>
  askThoroughly(
    session,
    at,
    mentions,
    () => session.spansAt('textDocument/definition', at),
    () => !session.spec.indexesOnOpen,
  )

/** The mentions that none of the spans touches. Those in the server's own language come first. */
export function unaccounted(session: Session, mentions: Span[], spans: Span[]): {places: Place[]; total: number} {
  const byPath = new Map<string, Span[]>()
  for (const span of spans) if (!byPath.get(span.source.path)?.push(span)) byPath.set(span.source.path, [span])
  const left = inOrder(
    mentions.filter(
      ({source, start, end}) => !byPath.get(source.path)?.some((span) => span.start <= end && start <= span.end),
    ),
  )
  const isCode = ({source}: Span): boolean => takes(session.spec, source.path)
  return {
    places: [...left.filter(isCode), ...left.filter((span) => !isCode(span))].slice(0, MAX_UNACCOUNTED).map(placeOf),
    total: left.length,
  }
}
