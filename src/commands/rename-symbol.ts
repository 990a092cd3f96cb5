import {dryRun} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {planRename} from '../features/code/changes.ts'
import {callServers} from '../features/code/client.ts'
import {codeTool, renameParameters} from '../features/code/parameters.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'rename_symbol',
  description: 'Rename a symbol in the whole project, all or nothing. It reports text that was left, and new errors.',
  effect: 'write',
  // A rename is mechanical, checked and undoable. But apply mode lets edits through, and this one reaches many files.
  permissionDefaults: {normal: 'allow', plan: 'deny', apply: 'ask', yolo: 'allow'},
  parameters: {...renameParameters, dry_run: dryRun()},
  examples: [{title: 'Rename a function', argv: ['src/greet.ts', '--symbol', 'greet', '--new-name', 'hail']}],

  beforeLock: ({path}, context) => callServers(QUESTIONS.start, path, null, context),

  async plan(args, context) {
    const {object, changes, data, doubts, locked} = await planRename(args, context)
    if (doubts.length > 0) {
      const hint = 'Mend that or try again shortly; preview_rename shows what is known.'
      throw new ToolError('not_ready', `Nothing was renamed, as it could be incomplete: ${doubts.join('; ')}`, hint)
    }
    // A use that has only been typed would keep the old name.
    await context.unsaved.refuseIfAny(locked)
    return {verb: ['rename', 'renamed'], object, changes, data, shownLines: 200}
  },
})
