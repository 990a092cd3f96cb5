import {offset} from '../core/arguments/parameters.ts'
import {previewOf} from '../core/changes/preview.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {pageable} from '../core/paging/page.ts'
import {textPage} from '../core/paging/pieces.ts'
import {warnOfGaps} from '../lsp/ask.ts'
import {planRename} from '../lsp/changes.ts'
import {codeTool, renameParameters} from '../lsp/parameters.ts'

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
