import {integer, offset, path, text} from '../base/arguments/parameters.ts'
import {describePage, type Page, pageable, pageOf} from '../base/paging/page.ts'
import {clip, count, inline, quoteClipped} from '../base/wording.ts'
import {type Note, searchNotes} from '../features/org/notes.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'search_org_notes',
  description:
    'Find the Org entries that contain all of some words, in any order and case. Then call read_file at their lines.',
  category: 'org',
  tags: ['org'],
  effect: 'read',
  needsOneOf: ['fd', 'find'],
  parameters: {
    query: text('Words and "quoted phrases"; * for any entry', {required: true}),
    path: path('The folder or file (default: the working directory)', {default: '.', expects: 'file or folder'}),
    tag: text('Only entries that have or inherit this tag'),
    todo: text('Only entries in this state, such as TODO or TODO|NEXT'),
    max_results: integer('Most entries to return', {default: 20, minimum: 1, cap: 200}),
    offset: offset(),
    encoding: encodingParameter(),
  },
  examples: [{title: 'List what is left to do', argv: ['*', '--todo', 'TODO']}],

  async run(args, context) {
    const choice = await parseEncoding(args.encoding)
    const {notes, fileCount, isComplete, missing} = await searchNotes(args.path, {...args, choice}, context)
    const filters = [
      args.tag && ` tagged ${quoteClipped(args.tag)}`,
      args.todo && ` in state ${quoteClipped(args.todo)}`,
    ]
      .filter(Boolean)
      .join('')
    if (fileCount === 0)
      context.warn(
        `No Org file is in ${inline(args.path.shown)}. Pass the folder of the notes as path; find_file_by_name *.org finds it.`,
      )
    else if (missing.length > 0) context.warn(`No file has: ${missing.map(quoteClipped).join(', ')}.`)
    else if (notes.length === 0 && !filters)
      context.warn('Each word occurs, but no one entry has all in its own text. Try fewer.')
    const found = pageOf(notes, args.offset, args.max_results)
    const candidates: Page<Note> = {
      ...found,
      items: found.items.map((note) => ({...note, excerpt: note.excerpt()})),
      ...(!isComplete && {rest: 'timeout', total: undefined}),
    }
    return pageable(candidates, (page) => ({
      summary: describePage(
        page,
        'entry',
        'entries',
        `for ${quoteClipped(args.query)}${filters} in ${count(fileCount, 'Org file')}`,
      ),
      data: {entries: page.items, total: page.total ?? null, files_searched: fileCount},
      content: page.items.map(noteView).join(''),
    }))
  },
})

function noteView({path, line, end_line, todo, outline, tags, excerpt}: Note): string {
  const title = [
    clip(
      outline.map((each, index) => (todo && index === outline.length - 1 ? `${todo} ${each}` : each)).join(' > '),
      300,
    ),
    tags.length > 0 && `:${tags.join(':')}:`,
  ]
    .filter(Boolean)
    .join(' ')
  return `${inline(path)}:${line}${end_line > line ? `-${end_line}` : ''}: ${title}\n${excerpt && `  ${excerpt}\n`}`
}
