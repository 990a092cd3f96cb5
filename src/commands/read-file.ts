import {path, text} from '../base/arguments/parameters.ts'
import {inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'
import {formatOfFile, openText} from '../services/text/file.ts'
import {isNotebook} from '../services/text/formats.ts'
import {pagePassage, passageParameters} from '../services/text/passage-page.ts'

export default defineTool({
  name: 'read_file',
  aliases: ['read-text-file'],
  description: "Read a text, PDF, office file, archive or image. Any tool's long answer comes in pages: follow next.",
  category: 'files',
  tags: ['read', 'explore'],
  effect: 'read',
  readsNamedSources: true,
  parameters: {
    path: path('The file', {required: true, expects: 'file'}),
    ...passageParameters,
    encoding: encodingParameter(),
    member: text('Only this archive entry, sheet or page'),
  },
  examples: [
    {title: 'Read a file', argv: ['README.md']},
    {title: 'Read its last 20 lines', argv: ['README.md', '--start-line', '-20']},
  ],

  async run(args, context) {
    const {path, member} = args
    const request = {...args, choice: await parseEncoding(args.encoding)}
    const format = formatOfFile(path.real)
    if (format) return (await import('../features/documents/read.ts')).readFormat(format, request, context)
    const source = await openText(path, context, request.choice)
    if (isNotebook(path.real) || member !== undefined)
      return (await import('../features/documents/read.ts')).readNotebook(source, request, context)
    const about = {title: inline(path.shown), data: {path: path.shown}, takesEncoding: true}
    return pagePassage(source, args, about, context.budget)
  },
})
