import {offset} from '../base/arguments/parameters.ts'
import {pageable} from '../base/paging/page.ts'
import {textPage} from '../base/paging/pieces.ts'
import {warnOfGaps} from '../features/code/client.ts'
import {codeTool, renameParameters} from '../features/code/parameters.ts'
import {planRename, proposeRename} from '../features/code/rename.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {previewOf} from '../services/changes/preview.ts'

export default defineTool({
  ...codeTool,
  name: 'preview_rename',
  description: 'Show the whole diff that rename_symbol would make, to check a wide rename first. It writes nothing.',
  tags: ['code', 'extra'],
  effect: 'read',
  parameters: {...renameParameters, offset: offset()},
  examples: [{title: 'Preview a rename', argv: ['src/greet.ts', '--symbol', 'greet', '--new-name', 'hail']}],

  async run(args, context) {
    const finding = await proposeRename(args, context)
    await warnOfGaps(finding, context)
    const {object, changes, data, isComplete} = await planRename(finding, args.new_name, context)
    return pageable(textPage(previewOf(changes, context.boundary).text, args.offset, context.budget), ({items}) => {
      const diff = items.join('')
      return {
        summary: `nothing written: would rename ${object}`,
        data: {...data, diff},
        content: diff,
        truncated: !isComplete,
        resume: {offset: args.offset + diff.length},
      }
    })
  },
})
