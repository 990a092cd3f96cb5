import {existsSync} from 'node:fs'
import {path} from '../base/arguments/parameters.ts'
import {count, inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {isPdf} from '../services/text/binary.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'
import {openText, readPart} from '../services/text/file.ts'
import {pagePassage, passageParameters} from '../services/text/passage-page.ts'

export default defineTool({
  name: 'read_file',
  aliases: ['read-text-file'],
  description: 'Read a text file or a PDF as numbered lines. Long answers of any tool come in pages: follow next.',
  category: 'files',
  tags: ['read', 'explore'],
  effect: 'read',
  readsNamedSources: true,
  parameters: {
    path: path('The file', {required: true, expects: 'file'}),
    ...passageParameters,
    encoding: encodingParameter(),
  },
  examples: [
    {title: 'Read a file', argv: ['README.md']},
    {title: 'Read its last 20 lines', argv: ['README.md', '--start-line', '-20']},
  ],

  async run(args, context) {
    const {real, shown} = args.path
    const choice = await parseEncoding(args.encoding)
    if (!existsSync(real) || !isPdf(readPart(real, 0, 5).bytes)) {
      return pagePassage(
        await openText(args.path, context, choice),
        args,
        {title: inline(shown), data: {path: shown}, takesEncoding: true},
        context.budget,
      )
    }
    const {source, pages} = await (await import('../features/documents/pdf-file.ts')).openPdf(args.path, context)
    return pagePassage(
      source,
      args,
      {title: `${inline(shown)}, the text of a PDF of ${count(pages, 'page')}`, data: {path: shown, pages}},
      context.budget,
    )
  },
})
