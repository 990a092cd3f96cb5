import {filter} from '../base/arguments/filters.ts'
import {flag, integer, offset, path, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {answerWithNotes} from '../features/org/notes/answer.ts'
import {type NoteQuery, searchNotes} from '../features/org/notes/search.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'search_org_notes',
  description: 'Find Org entries by words, tags or backlinks. Then call read_file at their lines.',
  category: 'org',
  tags: ['org'],
  effect: 'read',
  needsOneOf: ['fd', 'find'],
  parameters: {
    query: text('Words and "quoted phrases"; * for any entry'),
    path: path('File or folder', {
      default: '.',
      defaultYieldsTo: 'user_notes',
      expects: 'file or folder',
    }),
    tag: filter(text('Only with this tag, also inherited')),
    todo: filter(text('Only these states, as TODO|NEXT')),
    max_results: integer('Most entries', {default: 20, minimum: 1, cap: 200}),
    offset: offset(),
    encoding: encodingParameter(),
    links_to: filter(text('Only backlinks to this file, file::heading, title or ID')),
    user_notes: flag('Search the agenda files and org-directory'),
  },
  examples: [{title: 'List what is left to do', argv: ['*', '--todo', 'TODO']}],

  async run(args, context) {
    const linksTo = args.links_to?.trim() || undefined
    if (!(args.query || args.tag || args.todo || linksTo)) {
      const hint = 'Pass words as query, or * for any entry.'
      throw new ToolError('invalid_input', 'query is required without links_to, tag or todo', hint, {argument: 'query'})
    }
    const query: NoteQuery = {
      ...args,
      linksTo,
      inUserNotes: args.user_notes,
      limit: args.max_results,
      choice: await parseEncoding(args.encoding),
    }
    return answerWithNotes(query, await searchNotes(query, context), context.warn)
  },
})
