import {integer, path} from '../core/arguments/parameters.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {pageable} from '../core/paging/page.ts'
import {byteSize, inline} from '../core/wording.ts'
import {openText} from '../text/file.ts'
import {numbered, positionAfter, readPassage, splitLines} from '../text/lines.ts'

export default defineTool({
  name: 'read_file',
  aliases: ['read-text-file'],
  description:
    'Read a text file as numbered lines. Any size and the usual encodings work; binary files are refused. ' +
    'A long file or line comes in pages: follow next. To find the right place first, call search_in_files.',
  category: 'files',
  tags: ['read', 'explore'],
  effect: 'read',
  parameters: {
    path: path('The file', {required: true, expects: 'file'}),
    start_line: integer('First line; negative counts from the end, so -20 gives the last 20', {default: 1}),
    max_lines: integer('Most lines to return (default: as many as fit)', {minimum: 1}),
    start_column: integer('Where to start within the first line', {default: 1, minimum: 1}),
  },
  examples: [
    {title: 'Read a file', argv: ['README.md']},
    {title: 'Read its last 20 lines', argv: ['README.md', '--start-line', '-20']},
  ],

  async run(args, context) {
    const source = await openText(args.path, context)
    const {start, pieces, totalLines} = await readPassage(source, {
      // Models that count from 0 mean the first line too.
      start: {line: args.start_line || 1, column: args.start_column},
      maxLines: args.max_lines,
      maxLength: context.budget + 2,
    })
    const {encoding, lineEnding, size} = source
    const format = `${encoding.name}${encoding.bomLength > 0 ? ' with BOM' : ''}${lineEnding === 'none' ? '' : `, ${lineEnding}`}`

    return pageable(pieces, ({items, rest}) => {
      const text = items.join('')
      const lines = splitLines(text, start.line)
      const after = positionAfter(start, text)
      const isLineCut = rest === 'more' && after.column > 1
      const range = lines.length > 1 ? `lines ${start.line}-${lines.at(-1)?.line}` : `line ${start.line}`
      const extent = [
        range,
        totalLines === undefined ? ` of a ${byteSize(size)} file` : ` of ${totalLines}`,
        start.column > 1 ? `, from column ${start.column}` : '',
        isLineCut ? `, cut after column ${after.column - 1}` : '',
      ]
      return {
        summary: `${inline(args.path.shown)}: ${totalLines === 0 ? 'empty' : extent.join('')} (${format})`,
        data: {
          path: args.path.shown,
          encoding: encoding.name,
          bom: encoding.bomLength > 0,
          line_ending: lineEnding,
          size,
          total_lines: totalLines ?? null,
          start_column: start.column,
          lines,
        },
        content: numbered(lines),
        warnings: text.includes('\ufffd')
          ? [`Each U+FFFD here may stand for bytes that are not valid ${encoding.name}.`]
          : [],
        resume: {start_line: after.line, start_column: isLineCut ? after.column : undefined},
      }
    })
  },
})
