import {offset} from '../core/arguments/parameters.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {pageable, pageOf, tally} from '../core/paging/page.ts'
import {count, inline} from '../core/wording.ts'
import {reachableBuffers} from '../emacs/buffers.ts'

const PAGE_SIZE = 200

export default defineTool({
  name: 'list_buffers',
  description: "List the buffers of the user's Emacs, the most recently used first.",
  category: 'emacs',
  tags: ['emacs'],
  effect: 'read',
  parameters: {offset: offset()},
  examples: [{title: 'List the buffers', argv: []}],

  async run(args, context) {
    const buffers = (await reachableBuffers(context)).map(({name, file, modes, size, isModified, isReadOnly}) => ({
      name,
      file: file && context.boundary.show(file),
      mode: modes[0],
      size,
      modified: isModified,
      read_only: isReadOnly,
    }))
    return pageable(pageOf(buffers, args.offset, PAGE_SIZE), (page) => ({
      summary: tally(page, 'buffer'),
      data: {buffers: page.items, total: buffers.length},
      content: page.items
        .map(({name, file, mode, size, modified, read_only}) => {
          const facts = [
            mode,
            count(size, 'char'),
            file && inline(file),
            file && modified && 'unsaved',
            read_only && 'read-only',
          ]
          return `${inline(name)}: ${facts.filter(Boolean).join(', ')}\n`
        })
        .join(''),
    }))
  },
})
