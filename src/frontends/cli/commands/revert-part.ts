import {dryRun, integer, text} from '../../../base/arguments/parameters.ts'
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {makeNetDiff} from '../../../services/changes/net-diff.ts'
import {planRevert} from '../../../services/changes/revert.ts'
import {readSeries, rewindSeries} from '../../../services/changes/series.ts'

export default defineTool({
  name: 'revert_part',
  description:
    'Take back one file, move or hunk of the diff that show-change gives for a conversation. ' +
    'That is a change of the conversation in GTOOLS_CONVERSATION, and can be undone.',
  category: 'gtools',
  tags: [],
  effect: 'write',
  isUtility: true,
  parameters: {
    key: text('That of the part, from data.parts of show-change', {required: true}),
    hunk: integer('Only this hunk of the part, counted from 1', {minimum: 1}),
    dry_run: dryRun(),
  },
  examples: [{title: 'Take back the second hunk of a file', argv: ['9c41d07e52ab', '--hunk', '2']}],

  async plan({key, hunk}, context) {
    if (context.conversation === null) {
      const hint = 'Set GTOOLS_CONVERSATION to data.conversation of show-change.'
      throw new ToolError('invalid_input', 'This call belongs to no conversation', hint)
    }
    const rewind = await rewindSeries(await readSeries(context.conversation, undefined, context), context)
    const {changes, parts} = await makeNetDiff(rewind, context)
    const part = parts.find((each) => each.key === key)
    if (!part) {
      const message = `The diff has changed, and has no part ${quoteClipped(key)} now, so nothing was reverted`
      throw new ToolError('conflict', message, 'Look at the diff as it is now, and choose again.')
    }
    const what = part.hasContent ? part.name : `"${part.text.trimEnd()}"`
    return {
      verb: ['revert', 'reverted'],
      object: hunk === undefined ? what : `hunk ${hunk} of ${what}`,
      changes: await planRevert(part, hunk, changes, rewind, context),
      isWholeRevert: hunk === undefined || undefined,
    }
  },
})
