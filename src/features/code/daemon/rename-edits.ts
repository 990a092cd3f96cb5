// The edits of a rename: those of the server, and those that it is known to leave out.
import type {WorkspaceEdit} from 'vscode-languageserver-protocol'
import {ToolError} from '../../../base/errors.ts'
import {type Account, findOrigins} from './accounting.ts'
import {ifRefusedReturn, isRefusal} from './failures.ts'
import type {SpanEdit} from './rewrites.ts'
import {symbolAt} from './server-symbols.ts'
import type {Session} from './session.ts'
import {keyOf, type Span, sortedSpans, textOf} from './source.ts'
import {untouchedBy} from './uncounted.ts'
import {editsByFile} from './workspace-edit.ts'

export async function renameEdits(
  session: Session,
  at: Span,
  newName: string,
  references: Span[],
): Promise<SpanEdit[]> {
  const {spec} = session
  const referenceEdits = references
    .filter((span) => textOf(span) === textOf(at))
    .map((span) => ({...span, text: newName}))
  if (spec.readsOthersFromDisk) return referenceEdits
  try {
    const edits = await requestEdits(session, at, newName)
    if (spec.renamesByAlias) return await renameThroughAliases(session, at, newName, edits, referenceEdits)
    if (!spec.skipsExcludedFiles || edits.length === 0) return edits
    const isSkipped = ({source}: Span): boolean =>
      session.inventory.files.has(source.path) && !edits.some((edit) => edit.source === source)
    return sortedSpans([...edits, ...referenceEdits.filter(isSkipped)])
  } catch (error) {
    if (!isRefusal(error)) throw error
    // A class has constructors and a method has overrides, which are not among their references.
    if (spec.renameLimit?.test(error.message)) {
      const kind = (await symbolAt(session, at))?.kind
      if (kind === 'function' || kind === 'variable') return referenceEdits
    }
    throw new ToolError(
      'invalid_input',
      error.message,
      'If the name and the place are right, change what find_references lists with edit_files.',
    )
  }
}

/**
 * Adds the references that the server's edits pass over, as clangd's do a header. Where a rename may stop at an alias,
 * the server is asked from each that it had missed, and those that it still leaves are `unedited`.
 */
export async function completeEdits(
  session: Session,
  at: Span,
  newName: string,
  offered: SpanEdit[],
  {counted, missed}: Account,
): Promise<{edits: SpanEdit[]; unedited: Span[]}> {
  const edits = [...offered]
  if (session.spec.renamesByAlias) {
    const isOwn = ({source}: Span): boolean => session.inventory.files.has(source.path)
    if (missed.length === 0 || !(await findOrigins(session, at)).every(isOwn)) return {edits, unedited: []}
    for (const span of missed) {
      if (untouchedBy(edits, [span]).length === 0) continue
      const more = await renameEdits(session, span, newName, []).catch(ifRefusedReturn([]))
      edits.push(...untouchedBy(edits, more))
    }
    return {edits: sortedSpans(edits), unedited: untouchedBy(edits, missed)}
  }
  const left = untouchedBy(edits, counted).filter((span) => textOf(span) === textOf(at))
  // A server may list what is only related, such as the method of an interface.
  const identity = new Set([...(left.length > 0 ? await findOrigins(session, at) : []), ...offered].map(keyOf))
  for (const span of left) {
    const origins = await findOrigins(session, span)
    if (origins.length === 0 || origins.some((origin) => identity.has(keyOf(origin))))
      edits.push({...span, text: newName})
  }
  return {edits: sortedSpans(edits), unedited: []}
}

async function requestEdits(session: Session, at: Span, newName: string): Promise<SpanEdit[]> {
  const answer = await session.requestAt<WorkspaceEdit | null>('textDocument/rename', at, {newName})
  const refuse = (): ToolError =>
    new ToolError('invalid_input', 'This rename would move a file', 'Call move_file, and edit the imports.')
  const edits: SpanEdit[] = []
  for (const [uri, textEdits] of editsByFile(answer, refuse)) {
    const source = await session.sourceAt(uri)
    if (source) edits.push(...textEdits.map(({range, newText}) => ({...session.spanOf(source, range), text: newText})))
    else session.call.doubts.add(`${session.spec.name} would change a file that is gone or is not text`)
  }
  return sortedSpans(edits)
}

/** Renames on the far side of each import or export too. Only the import of a library keeps its alias. */
async function renameThroughAliases(
  session: Session,
  at: Span,
  newName: string,
  first: SpanEdit[],
  references: SpanEdit[],
): Promise<SpanEdit[]> {
  const oldName = textOf(at)
  const isAlias = ({text}: SpanEdit): boolean =>
    text === `${oldName} as ${newName}` || text === `${newName} as ${oldName}`
  if (!first.some(isAlias)) return first
  const definitions = await session.spansAt('textDocument/definition', at)
  if (!definitions.every(({source}) => session.inventory.files.has(source.path) || session.unsaved.includes(source)))
    return first

  const edits = new Map<string, SpanEdit>()
  const add = (more: SpanEdit[]): void => {
    const plain = more.map((edit) => (isAlias(edit) ? {...edit, text: newName} : edit))
    // The other half of a shorthand property is another symbol, though it is among the references.
    if (plain.some((edit) => (edits.get(keyOf(edit)) ?? edit).text !== edit.text)) return
    for (const edit of plain) edits.set(keyOf(edit), edit)
  }
  add(first)
  for (const span of [...definitions.filter((each) => textOf(each) === oldName), ...references]) {
    if (!edits.has(keyOf(span))) add(await requestEdits(session, span, newName).catch(ifRefusedReturn([])))
  }
  return sortedSpans([...edits.values()])
}
