import {filter} from '../base/arguments/filters.ts'
import {integer, offset, path, text} from '../base/arguments/parameters.ts'
import {describePage, type Page, pageable, pageOf} from '../base/paging/page.ts'
import {entryAt} from '../base/paths.ts'
import {clip, count, inline, quoteClipped} from '../base/wording.ts'
import {type Note, type Notes, searchNotes} from '../features/org/notes.ts'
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
    tag: filter(text('Only entries that have or inherit this tag')),
    todo: filter(text('Only entries in this state, such as TODO or TODO|NEXT')),
    max_results: integer('Most entries to return', {default: 20, minimum: 1, cap: 200}),
    offset: offset(),
    encoding: encodingParameter(),
  },
  examples: [{title: 'List what is left to do', argv: ['*', '--todo', 'TODO']}],

  async run(args, context) {
    const choice = await parseEncoding(args.encoding)
    const result = await searchNotes(args.path, {...args, choice}, context)
    const {notes, fileCount, skipped, isComplete} = result
    const filters = [
      args.tag && ` tagged ${quoteClipped(args.tag)}`,
      args.todo && ` in state ${quoteClipped(args.todo)}`,
    ]
      .filter(Boolean)
      .join('')
    const advice = adviceOn(result, args.path.shown, filters !== '')
    if (advice) context.warn(advice)
    const isEmptyWalk = notes.length === 0 && entryAt(args.path.real)?.isDirectory()
    const gaps = (isEmptyWalk ? ', hidden, ignored and linked files aside' : '') + describeSkipped(skipped)
    const skippedCount = skipped.binary + skipped.unreadable
    const found = pageOf(notes, args.offset, args.max_results)
    const candidates: Page<Note> = {
      ...found,
      items: found.items.map((note) => ({...note, excerpt: note.excerpt()})),
      ...(!isComplete && {rest: 'timeout', total: undefined}),
    }
    return pageable(candidates, (page) => ({
      summary:
        describePage(
          page,
          'entry',
          'entries',
          `for ${quoteClipped(args.query)}${filters} in ${count(fileCount, 'Org file')}`,
        ) + gaps,
      data: {
        entries: page.items,
        total: page.total ?? null,
        files_searched: fileCount,
        ...(skippedCount > 0 && {files_skipped: skipped}),
      },
      content: page.items.map(noteView).join(''),
    }))
  },
})

function adviceOn(
  {notes, fileCount, skipped, isComplete, missing}: Notes,
  place: string,
  isFiltered: boolean,
): string | undefined {
  const hasSkipped = skipped.binary + skipped.unreadable > 0
  if (!isComplete || (fileCount === 0 && hasSkipped)) return undefined
  if (fileCount === 0) {
    return `No Org file is in ${inline(place)}. Pass the folder of the notes as path; find_file_by_name *.org finds it.`
  }
  if (missing.length > 0) {
    return `No file ${hasSkipped ? 'that was searched ' : ''}has: ${missing.map(quoteClipped).join(', ')}.`
  }
  if (notes.length > 0 || isFiltered) return undefined
  return 'Each word occurs, but no one entry has all in its own text. Try fewer.'
}

const describeSkipped = (skipped: Notes['skipped']): string =>
  Object.entries(skipped)
    .filter(([, amount]) => amount > 0)
    .map(([kind, amount]) => `; ${count(amount, `${kind} file was`, `${kind} files were`)} not searched`)
    .join('')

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
