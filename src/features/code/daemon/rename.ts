// A rename, with what it leaves unchanged and what it breaks.
import {ToolError} from '../../../base/errors.ts'
import {inline, quoteClipped} from '../../../base/wording.ts'
import {isIdentifier, occurrencesOf} from '../languages/names.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ProposedRename, Rewrite, SymbolInfo} from '../protocol/findings.ts'
import type {SymbolPosition} from '../protocol/operations.ts'
import {findIntroducedProblems} from './diagnostics.ts'
import {resolvePosition} from './position.ts'
import {findUnaccounted, mentionsOf, referencesTo} from './references.ts'
import {renameEdits, type SpanEdit} from './rename-edits.ts'
import type {Session} from './session.ts'
import {keyOf, type Source, type Span, textOf} from './source.ts'
import {infoOf, symbolAt, symbolsOf} from './symbols.ts'

/** Works out a rename. Nothing is written here. */
export async function proposeRename(
  session: Session,
  path: string,
  {newName, ...position}: SymbolPosition & {newName: string},
): Promise<ProposedRename> {
  const {spec} = session
  const invalidName = new ToolError(
    'invalid_input',
    `${quoteClipped(newName)} is not a valid name here`,
    'Pass one identifier that is no keyword.',
    {argument: 'new_name'},
  )
  if (!isIdentifier(newName, spec)) throw invalidName
  await session.removeMasks()
  const at = await resolvePosition(session, path, position)
  const kind = (await symbolAt(session, at))?.kind ?? ''
  if (spec.keywords?.includes(newName) && !(spec.hasKeywordsAsMembers && ['method', 'property'].includes(kind)))
    throw invalidName
  const oldName = textOf(at)
  if (oldName === newName)
    throw new ToolError('invalid_input', `It is already called ${quoteClipped(newName)}`, 'Pass another new_name.', {
      argument: 'new_name',
    })

  const mentions = await mentionsOf(session, oldName)
  const references = await referencesTo(session, at, mentions)
  const edits = await renameEdits(session, at, newName, references)
  if (edits.length === 0)
    throw new ToolError(
      'invalid_input',
      `${spec.name} cannot rename ${quoteClipped(oldName)}`,
      'It may be in a comment, or belong to a library. Check the position.',
    )

  const rewrites = [...new Set(edits.map(({source}) => source))].map((source) =>
    applyEdits(session, source, edits, oldName),
  )
  return {
    oldName,
    count: edits.length,
    rewrites,
    unaccounted: findUnaccounted(session, mentions, edits),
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

/** A method that keeps the old name may override or implement the renamed one. Not every server follows that. */
async function findNamesakes(session: Session, mentions: Span[], edits: SpanEdit[]): Promise<SymbolInfo[]> {
  const edited = new Set(edits.map(keyOf))
  const left = mentions
    .filter((span) => !edited.has(keyOf(span)))
    .filter(({source}) => handlesFile(session.spec, source.path) && !session.call.closed.has(source.path))
  const places = new Set(left.map(keyOf))
  const found: SymbolInfo[] = []
  await session.ifInTime('there was no time to look for overrides', () =>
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
function applyEdits(session: Session, source: Source, edits: SpanEdit[], oldName: string): Rewrite {
  let after = ''
  let copiedUpTo = 0
  for (const edit of edits.filter((each) => each.source === source)) {
    const old = textOf(edit)
    if (edit.start < copiedUpTo || (old !== '' && !old.includes(oldName))) {
      const message = `${session.spec.name} is out of step with ${inline(session.call.showPath(source.path))}, so nothing was renamed`
      session.server.connection.stop()
      throw new ToolError(
        'not_ready',
        message,
        'Try once more, with a fresh server. Else change what find_references lists with edit_files.',
      )
    }
    after += source.text.slice(copiedUpTo, edit.start) + edit.text
    copiedUpTo = edit.end
  }
  return {path: source.path, before: source.text, after: after + source.text.slice(copiedUpTo)}
}
