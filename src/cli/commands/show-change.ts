import {offset, text} from '../../core/arguments/parameters.ts'
import {keptDiff, readJournal} from '../../core/changes/journal.ts'
import {defineTool} from '../../core/command/tool-command.ts'
import {ToolError} from '../../core/errors.ts'
import {pageable} from '../../core/paging/page.ts'
import {textPage} from '../../core/paging/pieces.ts'
import {echo} from '../../core/wording.ts'

export default defineTool({
  name: 'show_change',
  description: 'Show the diff of a change in the journal. Its paths are as they were for the call that made it.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {id: text('From a result, the transcript or list-changes', {required: true}), offset: offset()},
  examples: [{title: 'Show a change', argv: ['mk3f9x2a', '--format', 'text']}],

  async run({id, offset}, {budget}) {
    const change = readJournal(() => {}).find(({entry}) => entry.id === id)
    if (!change)
      throw new ToolError('not_found', `There is no change ${echo(id)}`, 'list-changes --all shows what is kept.')
    return pageable(textPage(keptDiff(change), offset, budget), ({items}) => {
      const diff = items.join('')
      return {summary: change.entry.summary, data: {id, diff}, content: diff, resume: {offset: offset + diff.length}}
    })
  },
})
