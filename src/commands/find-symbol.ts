import {filter} from '../base/arguments/filters.ts'
import {flag, integer, offset, text} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {quoteClipped} from '../base/wording.ts'
import {findSymbols} from '../features/code/find.ts'
import {codeTool, fileOrFolder, kindParameter} from '../features/code/parameters.ts'
import {describeSources, symbolLine} from '../features/code/views.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'find_symbol',
  description: 'Find where classes, functions and the like are defined, when you know only part of a name.',
  tags: ['code', 'extra'],
  effect: 'read',
  parameters: {
    query: text('Part of a name, or Class/method', {required: true}),
    path: fileOrFolder,
    kind: kindParameter,
    exact: filter(flag('The whole name, in its case')),
    max_results: integer('Most results', {default: 30, minimum: 1, cap: 200}),
    offset: offset(),
  },
  examples: [{title: 'Find a function', argv: ['gree']}],

  async run({query, path, kind, exact, max_results, offset}, context) {
    const {symbols, isComplete, sources} = await findSymbols(path, {query, kind, exact}, context)
    return pageable(pageOf(symbols, offset, max_results), (page) => ({
      summary: `${describePage(page, 'symbol', 'symbols', `for ${quoteClipped(query)}`)}${isComplete ? '' : ', so far'}${describeSources(sources)}`,
      data: {symbols: page.items, total: symbols.length, complete: isComplete, sources},
      content: page.items.map(symbolLine).join(''),
      truncated: !isComplete,
    }))
  },
})
