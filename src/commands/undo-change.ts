import {dryRun, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {clip, quoteClipped} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {findChange, findLatestToUndo, whereAtHand} from '../services/changes/history.ts'
import {KEPT} from '../services/changes/journal.ts'
import {planUndo} from '../services/changes/undo.ts'

export default defineTool({
  name: 'undo_change',
  description:
    'Take back a change that these tools made, to the exact bytes. It fails if a file has changed since. ' +
    'An undo is a change too: undo it by its id to redo.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {id: text('From a result or list_changes (default: the latest not yet undone)'), dry_run: dryRun()},
  examples: [{title: 'Take back the latest change under the working directory', argv: []}],

  async plan({id}, context) {
    const change = id === undefined ? await findLatestToUndo(context) : await findChange(id, context)
    if (!change) {
      const message =
        id === undefined
          ? `There is no change to undo ${whereAtHand(context.conversation)}`
          : `There is no change ${quoteClipped(id)}`
      throw new ToolError(
        'not_found',
        message,
        `list_changes with all shows what is kept, for up to ${KEPT.days} days.`,
      )
    }
    const {entry, undoneBy} = change
    if (undoneBy !== null) {
      throw new ToolError('conflict', `Change ${entry.id} is already undone`, `To redo it, undo ${undoneBy}.`)
    }
    return {
      verb: ['undo', 'undid'],
      object: `change ${entry.id} [${entry.undoes === null ? clip(entry.summary, 200) : `an undo of ${entry.undoes}`}]`,
      changes: await planUndo(change, context),
      data: {undoes: entry.id},
      undoes: entry.id,
      // It mirrors a diff that was shown before.
      shownLines: 200,
    }
  },
})
