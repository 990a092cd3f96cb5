import {dryRun, flag} from '../base/arguments/parameters.ts'
import {escapeRegExp} from '../base/wording.ts'
import {callServers, warnOfGaps} from '../features/code/client.ts'
import {codeTool, renameParameters} from '../features/code/parameters.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {planRename, proposeRename, refuseIfPartial} from '../features/code/rename.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'rename_symbol',
  description: 'Rename a symbol in the whole project. Prefer it to replacing text.',
  effect: 'write',
  // A rename is mechanical, checked and undoable. But apply mode lets edits through, and this one reaches many files.
  permissionDefaults: {normal: 'allow', plan: 'deny', apply: 'ask', yolo: 'allow'},
  parameters: {...renameParameters, dry_run: dryRun(), allow_partial: flag('Even if uses may be missed')},
  examples: [{title: 'Rename a function', argv: ['src/greet.ts', '--symbol', 'greet', '--new-name', 'hail']}],

  beforeLock: ({path}, context) => callServers(QUESTIONS.start, path, null, context),

  async plan(args, context) {
    const finding = await proposeRename(args, context)
    if (!args.allow_partial) refuseIfPartial(finding, context)
    // A use that has only been typed would keep the old name.
    await context.unsaved.refuseIfAny(finding.locked)
    await warnOfGaps(finding, context)
    const {object, changes, data} = await planRename(finding, args.new_name, context)
    const {oldName, rewrites} = finding.result
    // A server may write more than the name, as when it keeps a shorthand property as `old: new`.
    const longerFirst = [oldName, args.new_name].sort((a, b) => b.length - a.length)
    const eitherName = new RegExp(longerFirst.map(escapeRegExp).join('|'), 'g')
    const isOnlyTheName = rewrites.every(
      ({before, after}) => before.replace(eitherName, '') === after.replace(eitherName, ''),
    )
    const shows = isOnlyTheName ? 'places' : 'places and new lines'
    return {verb: ['rename', 'renamed'], object, changes, data, shows}
  },
})
