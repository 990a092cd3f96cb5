import {filter} from '../base/arguments/filters.ts'
import {offset, path, text} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {count} from '../base/wording.ts'
import {readAgenda} from '../features/org/agenda/agenda.ts'
import {itemsView, toItem} from '../features/org/agenda/items.ts'
import {nameDay, parseDayRange} from '../features/org/dates.ts'
import {splitStates} from '../features/org/entries.ts'
import {parseTagFilter} from '../features/org/tag-names.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  name: 'org_agenda',
  description: 'List what is scheduled, due or overdue in Org, to plan days.',
  category: 'org',
  tags: ['org'],
  effect: 'read',
  parameters: {
    from: text('As 2027-01-04 or +3d (default today)'),
    to: text('The last day (default: a week in all)'),
    path: path('In place of the agenda files', {expects: 'file or folder'}),
    tag: filter(text('Only with this tag')),
    todo: filter(text('Only these states, as TODO|NEXT')),
    offset: offset(),
  },
  examples: [{title: 'List the coming week of a folder', argv: ['--path', 'notes']}],

  async run(args, context) {
    const tags = parseTagFilter(args.tag)
    const states = splitStates(args.todo)
    const agenda = await readAgenda(args.path, {...parseDayRange(args), tags}, context)
    const {from, to, today, fileCount, isComplete} = agenda
    if (today < from || to < today)
      context.warn(`What is overdue or near its deadline is listed only under today, ${nameDay(today)}.`)

    const items = agenda.items
      .filter(({todo}) => states.length === 0 || states.includes(todo?.toLowerCase() ?? ''))
      .map((line) => toItem(line, today, context.boundary))
    const days = from === to ? `on ${nameDay(from)}` : `from ${nameDay(from)} to ${nameDay(to)}`
    return pageable({...pageOf(items, args.offset, items.length), isAtLeast: !isComplete}, (page) => ({
      summary: describePage(
        page,
        'item',
        'items',
        `${days} in ${count(fileCount, agenda.isOfAgendaFiles ? 'agenda file' : 'Org file')}`,
      ),
      data: {from, to, today, items: page.items, total: items.length, files_read: fileCount},
      content: itemsView(page.items, today),
      truncated: !isComplete,
    }))
  },
})
