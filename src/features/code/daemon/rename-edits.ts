// The edits of a rename, as whole as a server can be brought to make them.
import type {TextEdit, WorkspaceEdit} from 'vscode-languageserver-protocol'
import {ToolError} from '../../../base/errors.ts'
import {ServerGone, unlessRefused} from './failures.ts'
import type {Session} from './session.ts'
import {inOrder, keyOf, type Span, textOf} from './source.ts'
import {symbolAt} from './symbols.ts'

export type Edit = Span & {text: string}

export async function renameEdits(session: Session, at: Span, newName: string, references: Span[]): Promise<Edit[]> {
  const {spec} = session
  const byReferences = references
    .filter((span) => textOf(span) === textOf(at))
    .map((span) => ({...span, text: newName}))
  if (spec.readsOthersFromDisk) return byReferences
  try {
    const edits = await editsAt(session, at, newName)
    if (spec.renamesByAlias) return await throughAliases(session, at, newName, edits, byReferences)
    if (!spec.skipsExcludedFiles || edits.length === 0) return edits
    const isSkipped = ({source}: Span): boolean =>
      session.inventory.files.has(source.path) && !edits.some((edit) => edit.source === source)
    return inOrder([...edits, ...byReferences.filter(isSkipped)]) as Edit[]
  } catch (error) {
    if (error instanceof ServerGone || !(error instanceof ToolError) || error.code !== 'failed') throw error
    // A class has constructors and a method has overrides, which are not among their references.
    const kind = spec.renameLimit?.test(error.message) && (await symbolAt(session, at))?.kind
    if (kind === 'function' || kind === 'variable') return byReferences
    throw new ToolError(
      'invalid_input',
      error.message,
      'If the name and the place are right, change what find_references lists with edit_files.',
    )
  }
}

async function editsAt(session: Session, at: Span, newName: string): Promise<Edit[]> {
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

/** Renames on the far side of each import or export too. Only the import of a library keeps its alias. */
async function throughAliases(
  session: Session,
  at: Span,
  newName: string,
  first: Edit[],
  references: Edit[],
): Promise<Edit[]> {
  const oldName = textOf(at)
  const isAlias = ({text}: Edit): boolean => text === `${oldName} as ${newName}` || text === `${newName} as ${oldName}`
  if (!first.some(isAlias)) return first
  const definitions = await session.spansAt('textDocument/definition', at)
  if (!definitions.every(({source}) => session.inventory.files.has(source.path) || session.unsaved.includes(source)))
    return first

  const edits = new Map<string, Edit>()
  const add = (more: Edit[]): void => {
    const plain = more.map((edit) => (isAlias(edit) ? {...edit, text: newName} : edit))
    // The other half of a shorthand property is another symbol, though it is among the references.
    if (plain.some((edit) => (edits.get(keyOf(edit)) ?? edit).text !== edit.text)) return
    for (const edit of plain) edits.set(keyOf(edit), edit)
  }
  add(first)
  for (const span of [...definitions.filter((each) => textOf(each) === oldName), ...references]) {
    if (!edits.has(keyOf(span))) add(await editsAt(session, span, newName).catch(unlessRefused([])))
  }
  return inOrder([...edits.values()]) as Edit[]
}
