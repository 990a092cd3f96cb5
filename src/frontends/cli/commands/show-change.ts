import {offset, text} from '../../../base/arguments/parameters.ts'
import {ToolError} from '../../../base/errors.ts'
import {pageable} from '../../../base/paging/page.ts'
import {textPage} from '../../../base/paging/pieces.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {findChange} from '../../../services/changes/history.ts'
import {keptDiff} from '../../../services/changes/journal.ts'

export default defineTool({
  name: 'show_change',
  description: 'Show the diff of a change in the journal. Its paths are as they were for the call that made it.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {id: text('From a result, the transcript or list-changes', {required: true}), offset: offset()},
  examples: [{title: 'Show a change', argv: ['mk3f9x2a', '--format', 'text']}],

  async run({id, offset}, {budget, folders, signal}) {
    const change = await findChange(id, {folders, signal, warn() {}})
    if (!change)
      throw new ToolError(
        'not_found',
        `There is no change ${quoteClipped(id)}`,
        'list-changes --all shows what is kept.',
      )
    return pageable(textPage(keptDiff(change), offset, budget), ({items}) => {
      const diff = items.join('')
      return {summary: change.entry.summary, data: {id, diff}, content: diff, resume: {offset: offset + diff.length}}
    })
  },
})
