import type {TextEdit, WorkspaceEdit} from 'vscode-languageserver-protocol'
import {ToolError} from '../../core/errors.ts'
import {echo, inline} from '../../core/wording.ts'
import type {Place, Position, Rewrite} from '../messages.ts'
import {isValidName, occurrencesOf} from '../names.ts'
import {type Introduced, introducedBy} from './diagnostics.ts'
import {resolvePosition} from './position.ts'
import {mentionsOf, referencesTo, unaccounted} from './references.ts'
import type {Session} from './session.ts'
import {inOrder, type Source, type Span, textOf} from './source.ts'
import {symbolsOf} from './symbols.ts'

export interface Renaming {
  oldName: string
  count: number
  rewrites: Rewrite[]
  unaccounted: {places: Place[]; total: number}
  /** Files of the change in which the new name is already used. */
  clashes: string[]
  introduced: Introduced
}

type Edit = Span & {text: string}

/** Works out a rename. Nothing is written here. */
export async function rename(
  session: Session,
  path: string,
  {newName, ...position}: Position & {newName: string},
): Promise<Renaming> {
  const {spec} = session
  if (!isValidName(newName, spec))
    throw new ToolError(
      'invalid_input',
      `${echo(newName)} is not a valid name here`,
      'Pass one identifier that is no keyword.',
      {argument: 'new_name'},
    )
  const at = await resolvePosition(session, path, position)
  const oldName = textOf(at)
  if (oldName === newName)
    throw new ToolError('invalid_input', `It is already called ${echo(newName)}`, 'Pass another new_name.', {
      argument: 'new_name',
    })

  const mentions = await mentionsOf(session, oldName)
  const references = await referencesTo(session, at, mentions)
  const byReferences = references.filter((span) => textOf(span) === oldName).map((span) => ({...span, text: newName}))
  const edits = spec.readsOthersFromDisk
    ? byReferences
    : await editsFor(session, at, newName).catch(async (error: Error) => {
        if (spec.renameLimit?.test(error.message) && (await isPlain(session, at))) return byReferences
        throw error
      })
  if (edits.length === 0)
    throw new ToolError(
      'invalid_input',
      `${spec.name} cannot rename ${echo(oldName)}`,
      'It may be in a comment, or belong to a library. Check the position.',
    )

  const rewrites = [...new Set(edits.map(({source}) => source))].map((source) =>
    rewrite(session, source, edits, oldName),
  )
  return {
    oldName,
    count: edits.length,
    rewrites,
    unaccounted: unaccounted(session, mentions, edits),
    clashes: rewrites.filter(({before}) => occurrencesOf(newName, before, spec).length > 0).map(({path}) => path),
    introduced: await introducedBy(
      session,
      rewrites,
      references.map(({source}) => source.path),
      [oldName, newName],
    ),
  }
}

/** A class has constructors and a method has overrides, which are not among their references. */
async function isPlain(session: Session, at: Span): Promise<boolean> {
  const [definition] = await session.spansAt('textDocument/definition', at)
  const symbol =
    definition && (await symbolsOf(session, definition.source)).find((each) => each.at.start === definition.start)
  return symbol?.kind === 'function' || symbol?.kind === 'variable'
}

async function editsFor(session: Session, at: Span, newName: string): Promise<Edit[]> {
  const answer = await session.requestAt<WorkspaceEdit | null>('textDocument/rename', at, {newName})
  const byFile = answer?.documentChanges?.map((change): [string, TextEdit[]] => {
    if ('edits' in change) return [change.textDocument.uri, change.edits as TextEdit[]]
    throw new ToolError('invalid_input', 'This rename would move a file', 'Call move_file, and edit the imports.')
  })
  const edits: Edit[] = []
  for (const [uri, own] of byFile ?? Object.entries(answer?.changes ?? {})) {
    const source = await session.sourceAt(uri)
    if (source) edits.push(...own.map(({range, newText}) => ({...session.spanOf(source, range), text: newText})))
    else session.call.doubts.add(`${session.spec.name} would change a file that is gone or is not text`)
  }
  return inOrder(edits) as Edit[]
}

/** An edit that takes out anything but the name shows that the server has another text in mind. */
function rewrite(session: Session, source: Source, edits: Edit[], oldName: string): Rewrite {
  let [after, copied] = ['', 0]
  for (const edit of edits.filter((each) => each.source === source)) {
    const old = textOf(edit)
    if (edit.start < copied || (old !== '' && !old.includes(oldName))) {
      const message = `${session.spec.name} is out of step with ${inline(session.call.name(source.path))}, so nothing was renamed`
      session.server.connection.stop()
      throw new ToolError('not_ready', message, 'Try again; the server starts afresh.')
    }
    after += source.text.slice(copied, edit.start) + edit.text
    copied = edit.end
  }
  return {path: source.path, before: source.text, after: after + source.text.slice(copied)}
}
