import {dryRun, flag, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {clip, count, inline, listSome, quoteClipped} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import {idsUndoneBy} from '../services/changes/entry.ts'
import {describeScope, findChange, findLatestToUndo, type PastChange} from '../services/changes/history.ts'
import {KEPT, type StoredChange} from '../services/changes/journal.ts'
import {readSeries, refuseIfIncomplete, rewindSeries, type Series} from '../services/changes/series.ts'
import {planUndo} from '../services/changes/undo.ts'

export default defineTool({
  name: 'undo_change',
  description: 'Take back what these tools changed, keeping later edits. To redo, undo the undo by its id.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {
    id: text('From an answer (default: the latest)'),
    dry_run: dryRun(),
    since: text('An id: undo it and all later changes'),
    whole_conversation: flag('Undo all changes of this chat'),
  },
  examples: [{title: 'Take back the latest change under the working directory', argv: []}],

  async plan({id, since, whole_conversation}, context) {
    if ([id, since, whole_conversation].filter(Boolean).length > 1) {
      const hint = 'Pass id for one change, since for it and the later ones, or whole_conversation for all.'
      throw new ToolError('invalid_input', 'Only one of id, since and whole_conversation can be given', hint)
    }
    const series = since || whole_conversation ? await findSeries(since, context) : await findOne(id, context)
    const ids = series.standing.map(({entry}) => entry.id).reverse()
    const outcome =
      ids.length === 1 ? `change ${ids[0]} was not undone` : `none of the ${ids.length} changes was undone`
    const git = series.standing.some(({entry}) => entry.git)
      ? await (await import('../features/git/write/undo.ts')).planGitUndo(series.standing, outcome, context)
      : undefined
    const rewind = await rewindSeries(series, context)
    const {changes, merged} = await planUndo(rewind, outcome, context)
    const mergeNote = merged.length > 0 ? `, merged with later edits of ${listSome(merged.map(inline))}` : ''
    const keepsWork = changes.isEmpty && series.standing.every(isCommit)
    return {
      verb: ['undo', 'undid'],
      object: describe(series.standing) + (keepsWork ? ', keeping the work in the files' : mergeNote),
      changes,
      git,
      data: {undoes: ids[0], undone: ids, merged},
      undoes: ids,
      caution: rewind.caution,
      // The model knows the change that this one mirrors.
      shownLines: 200,
    }
  },
})

const notFound = (message: string): ToolError =>
  new ToolError('not_found', message, `list_changes with all shows what is kept, for up to ${KEPT.days} days.`)

async function findById(id: string, context: Context): Promise<PastChange> {
  const change = await findChange(id, context)
  if (!change) throw notFound(`There is no change ${quoteClipped(id)}`)
  return change
}

async function findOne(id: string | undefined, context: Context): Promise<Series> {
  const change = id === undefined ? await findLatestToUndo(context) : await findById(id, context)
  if (!change) throw notFound(`There is no change to undo ${describeScope(context.conversation)}`)
  const {entry, undoneBy} = change
  if (undoneBy !== null)
    throw new ToolError('conflict', `Change ${entry.id} is already undone`, `To redo it, undo ${undoneBy}.`)
  return {all: [change], standing: [change], reverts: [], gaps: []}
}

async function findSeries(since: string | undefined, context: Context): Promise<Series> {
  if (since === undefined && context.conversation === null) {
    const hint = 'Set GTOOLS_CONVERSATION, or pass the id of the first change as since.'
    throw new ToolError('invalid_input', 'This call belongs to no conversation', hint)
  }
  const conversation = since === undefined ? context.conversation : (await findById(since, context)).entry.conversation
  const series = await readSeries(conversation, since, context)
  refuseIfIncomplete(series)
  if (series.standing.length > 0) return series
  throw notFound(`There is no change to undo ${since === undefined ? 'in this conversation' : `since ${since}`}`)
}

const isCommit = ({entry}: StoredChange): boolean => entry.undoes === null && entry.git?.[0]?.action === 'commit'

/** The changes have the latest first. */
function describe(changes: StoredChange[]): string {
  const {entry} = changes.at(-1) as StoredChange
  if (changes.length > 1) return `${count(changes.length, 'change')} since ${entry.id}`
  const what = entry.undoes === null ? clip(entry.summary, 200) : `an undo of ${listSome(idsUndoneBy(entry))}`
  return `change ${entry.id} [${what}]`
}
