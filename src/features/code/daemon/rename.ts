// A rename, with what it leaves unchanged and what it breaks.

import {ToolError} from '../../../base/errors.ts'
import {inline, quoteClipped} from '../../../base/wording.ts'
import {isIdentifier, occurrencesOf} from '../languages/names.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ProposedRename, SymbolInfo} from '../protocol/findings.ts'
import {accountForMentions} from './accounting.ts'
import {ifInTime} from './call.ts'
import {ifRefusedReturn} from './failures.ts'
import {findIntroducedProblems} from './introduced.ts'
import {mentionsOf, referencesTo} from './references.ts'
import {completeEdits, renameEdits} from './rename-edits.ts'
import {invalidName, refuseIfUnchanged, rewritesOf, type SpanEdit} from './rewrites.ts'
import {symbolAt, symbolsOf} from './server-symbols.ts'
import type {Session} from './session.ts'
import {keyOf, type Span, textOf} from './source.ts'
import {infoOf} from './symbols.ts'
import {listUncounted, untouchedBy} from './uncounted.ts'

export async function renameWithServer(session: Session, at: Span, newName: string): Promise<ProposedRename> {
  const {spec} = session
  if (!isIdentifier(newName, spec)) throw invalidName(newName)
  await session.removeMasks()
  const kind = (await symbolAt(session, at))?.kind ?? ''
  if (spec.keywords?.includes(newName) && !(spec.hasKeywordsAsMembers && ['method', 'property'].includes(kind)))
    throw invalidName(newName)
  const oldName = textOf(at)
  refuseIfUnchanged(oldName, newName)

  const search = mentionsOf(session, oldName)
  const [mentions, listed] = await Promise.all([search, referencesTo(session, at, search)])
  const account = await accountForMentions(session, at, mentions, listed)
  const references = account.counted
  const offered = await renameEdits(session, at, newName, references)
  if (offered.length === 0)
    throw new ToolError(
      'invalid_input',
      `${spec.name} cannot rename ${quoteClipped(oldName)}`,
      'It may be in a comment, or belong to a library. Check the position.',
    )

  const {edits, unedited} = await completeEdits(session, at, newName, offered, account)
  refuseIfOutOfStep(session, edits, oldName)
  const rewrites = rewritesOf(edits)
  const unresolved = untouchedBy(edits, [
    ...account.unresolved,
    ...unedited,
    ...(kind === 'method' ? await findImplementations(session, at) : []),
  ])
  return {
    oldName,
    count: edits.length,
    rewrites,
    ...listUncounted({mentions, counted: edits, unresolved}, session.call),
    alsoRenamed: [],
    namesakes: kind === 'method' ? await findNamesakes(session, mentions, edits) : [],
    clashes: rewrites.filter(({before}) => occurrencesOf(newName, before, spec).length > 0).map(({path}) => path),
    introduced: await findIntroducedProblems(
      session,
      rewrites,
      references.map(({source}) => source.path),
      {oldName, newName},
    ),
  }
}

/** A method and one that implements it must have one name. */
async function findImplementations(session: Session, at: Span): Promise<Span[]> {
  if (!session.capabilities.implementationProvider) return []
  const found = await session.spansAt('textDocument/implementation', at).catch(ifRefusedReturn([]))
  return found.filter((span) => textOf(span) === textOf(at) && session.inventory.files.has(span.source.path))
}

/** A method that keeps the old name may override or implement the renamed one. Not every server follows that. */
async function findNamesakes(session: Session, mentions: Span[], edits: SpanEdit[]): Promise<SymbolInfo[]> {
  const edited = new Set(edits.map(keyOf))
  const left = mentions
    .filter((span) => !edited.has(keyOf(span)))
    .filter(({source}) => handlesFile(session.spec, source.path) && !session.call.closed.has(source.path))
  const places = new Set(left.map(keyOf))
  const found: SymbolInfo[] = []
  await ifInTime(session.call, 'there was no time to look for overrides', () =>
    session.inBatches([...new Set(left.map(({source}) => source))], async (source) => {
      found.push(
        ...(await symbolsOf(session, source))
          .filter(({kind, at}) => kind === 'method' && places.has(keyOf(at)))
          .map(infoOf),
      )
    }),
  )
  return found
}

/** An edit that takes out anything but the name shows that the server has another text of the file. */
function refuseIfOutOfStep(session: Session, edits: SpanEdit[], oldName: string): void {
  const astray = edits.find((edit, index) => {
    const former = edits[index - 1]
    const overlaps = former?.source.path === edit.source.path && edit.start < former.end
    return overlaps || (textOf(edit) !== '' && !textOf(edit).includes(oldName))
  })
  if (!astray) return
  session.server.connection.stop()
  throw new ToolError(
    'not_ready',
    `${session.spec.name} is out of step with ${inline(session.call.showPath(astray.source.path))}, so nothing was renamed`,
    'Try once more, with a fresh server. Else change what find_references lists with edit_files.',
  )
}
