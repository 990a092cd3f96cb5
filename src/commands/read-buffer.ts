import {text} from '../base/arguments/parameters.ts'
import {inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {admitBuffer} from '../services/emacs/admit-buffer.ts'
import {readBuffer} from '../services/emacs/buffers.ts'
import {pagePassage, passageParameters} from '../services/text/passage-page.ts'
import {bufferText} from '../services/text/source.ts'

export default defineTool({
  name: 'read_buffer',
  aliases: ['view-buffer'],
  description: 'Read an Emacs buffer, such as *Messages*. For a file, call read_file.',
  category: 'emacs',
  tags: ['emacs'],
  effect: 'read',
  parameters: {buffer: text('Its name', {required: true}), ...passageParameters},
  examples: [{title: 'Read the scratch buffer', argv: ['*scratch*']}],

  async prepare(args, context) {
    const {buffer, path, subjects, caution} = await admitBuffer(args.buffer, context)
    const [mode] = buffer.modes
    return {
      title: `read the buffer ${inline(buffer.name)}`,
      preview: `The text of ${inline(buffer.name)}, as it is when you allow this.\n`,
      subjects,
      caution,
      async run() {
        const {text, pointLine} = await readBuffer(context.bridge, buffer)
        if (buffer.isStale)
          context.warn('Its file has changed since it was read into the buffer; read_file shows that.')
        const state = buffer.file && buffer.isModified ? ', unsaved' : ''
        const about = {
          title: `${inline(buffer.name)} (${mode}${state}, point on line ${pointLine})`,
          data: {
            buffer: buffer.name,
            path: buffer.file && path.shown,
            mode,
            modified: buffer.isModified,
            point_line: pointLine,
          },
        }
        return pagePassage(bufferText(text, path, context.boundary), args, about, context.budget)
      },
    }
  },
})
