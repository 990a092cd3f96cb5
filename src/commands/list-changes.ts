import {flag, offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {localTime, toTheMinute} from '../base/time.ts'
import {clip, count} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Boundary} from '../services/access/boundary.ts'
import {
  describeScope,
  describeUnreadable,
  isAtHand,
  isReachable,
  type PastChange,
  pastChanges,
} from '../services/changes/history.ts'
import {cutLists, lengthToFit, listsIn} from '../services/changes/lists.ts'
import {bufferOutcomesOf, outcomesOf} from '../services/changes/preview.ts'

const PAGE_SIZE = 50

export default defineTool({
  name: 'list_changes',
  description: 'List the changes that these tools have made, newest first, for undo_change.',
  category: 'files',
  tags: ['edit', 'extra'],
  effect: 'read',
  parameters: {offset: offset(), all: flag('Include those of other conversations and folders')},
  examples: [{title: 'List the changes under the working directory', argv: []}],

  async run(args, context) {
    const {boundary, budget, conversation, warn} = context
    const changes: PastChange[] = []
    const unreadable: string[] = []
    for await (const change of pastChanges(context)) {
      if ('fault' in change) unreadable.push(describeUnreadable(change))
      else if ((args.all || isAtHand(change, context)) && isReachable(change, boundary)) changes.push(change)
    }
    const [newest, ...older] = unreadable
    if (newest) warn(`${newest}.`)
    if (older.length > 0) warn(`${count(older.length, 'older change')} cannot be read either.`)

    const candidates = pageOf(changes, args.offset, PAGE_SIZE)
    return pageable({...candidates, items: candidates.items.map((change) => toItem(change, boundary))}, (page) => {
      const lists = page.items.flatMap(listsIn)
      const listLength = lengthToFit(lists, budget)
      const isCut = lists.some((list) => list.length > listLength)
      return {
        summary: describePage(page, 'change', 'changes', args.all ? '' : describeScope(conversation)),
        data: {changes: page.items.map((item) => cutLists(item, listLength)), total: changes.length},
        content: page.items
          .map(
            ({id, time, summary, undone_by}) =>
              `${id} ${toTheMinute(time)} ${clip(summary, 300)}${undone_by ? ' (undone)' : ''}\n`,
          )
          .join(''),
        truncated: isCut,
        warnings: isCut ? [`data.changes has only the first ${listLength} of each change's files and buffers.`] : [],
      }
    })
  },
})

const toItem = (
  {entry: {id, time, tool, summary, undoes, steps, buffers = []}, undoneBy}: PastChange,
  boundary: Boundary,
) => ({
  id,
  time: localTime(new Date(time)),
  tool,
  summary,
  files: outcomesOf(steps, boundary),
  buffers: bufferOutcomesOf(buffers, boundary),
  undoes,
  undone_by: undoneBy,
})
