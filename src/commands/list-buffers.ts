import {offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {count, inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {listReachableBuffers} from '../services/emacs/admit-buffer.ts'

const PAGE_SIZE = 200

export default defineTool({
  name: 'list_buffers',
  description: "List Emacs's buffers, to find one for read_buffer.",
  category: 'emacs',
  tags: ['emacs'],
  effect: 'read',
  parameters: {offset: offset()},
  examples: [{title: 'List the buffers', argv: []}],

  async run(args, context) {
    const buffers = (await listReachableBuffers(context)).map(({name, file, modes, size, isModified, isReadOnly}) => ({
      name,
      file: file && context.boundary.show(file),
      mode: modes[0],
      size,
      modified: isModified,
      read_only: isReadOnly,
    }))
    return pageable(pageOf(buffers, args.offset, PAGE_SIZE), (page) => ({
      summary: describePage(page, 'buffer'),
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
