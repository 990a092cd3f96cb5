import {flag, offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {localTime, toTheMinute} from '../base/time.ts'
import {clip} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {isAtHand, isReachable, pastChanges, whereAtHand} from '../services/changes/history.ts'
import {bufferOutcomesOf, outcomesOf} from '../services/changes/preview.ts'

const PAGE_SIZE = 50

export default defineTool({
  name: 'list_changes',
  description: 'List the changes that these tools have made, newest first. Pass an id to undo_change to take one back.',
  category: 'files',
  tags: ['edit'],
  effect: 'read',
  parameters: {offset: offset(), all: flag('Include those of other conversations and folders')},
  examples: [{title: 'List the changes under the working directory', argv: []}],

  async run(args, context) {
    const changes = pastChanges(context)
      .filter((change) => (args.all || isAtHand(change, context)) && isReachable(change, context.boundary))
      .map(({entry: {id, time, tool, summary, undoes, steps, buffers = []}, undoneBy}) => ({
        id,
        time: localTime(new Date(time)),
        tool,
        summary,
        files: outcomesOf(steps, context.boundary),
        buffers: bufferOutcomesOf(buffers, context.boundary),
        undoes,
        undone_by: undoneBy,
      }))
    return pageable(pageOf(changes, args.offset, PAGE_SIZE), (page) => ({
      summary: describePage(page, 'change', 'changes', args.all ? '' : whereAtHand(context.conversation)),
      data: {changes: page.items, total: changes.length},
      content: page.items
        .map(
          ({id, time, summary, undone_by}) =>
            `${id} ${toTheMinute(time)} ${clip(summary, 300)}${undone_by ? ' (undone)' : ''}\n`,
        )
        .join(''),
    }))
  },
})
