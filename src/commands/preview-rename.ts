import {offset} from '../base/arguments/parameters.ts'
import {pageable} from '../base/paging/page.ts'
import {textPage} from '../base/paging/pieces.ts'
import {planRename} from '../features/code/changes.ts'
import {warnOfGaps} from '../features/code/client.ts'
import {codeTool, renameParameters} from '../features/code/parameters.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {previewOf} from '../services/changes/preview.ts'

export default defineTool({
  ...codeTool,
  name: 'preview_rename',
  description: 'Show the whole diff that rename_symbol would make. It writes nothing.',
  effect: 'read',
  parameters: {...renameParameters, offset: offset()},
  examples: [{title: 'Preview a rename', argv: ['src/greet.ts', '--symbol', 'greet', '--new-name', 'hail']}],

  async run(args, context) {
    const {object, changes, data, doubts, locked} = await planRename(args, context)
    await warnOfGaps({doubts, locked}, context)
    return pageable(textPage(previewOf(changes, context.boundary).text, args.offset, context.budget), ({items}) => {
      const diff = items.join('')
      return {
        summary: `nothing written: would rename ${object}`,
        data: {...data, diff},
        content: diff,
        truncated: doubts.length > 0,
        resume: {offset: args.offset + diff.length},
      }
    })
  },
})
