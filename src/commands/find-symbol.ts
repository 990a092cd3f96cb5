import {flag, integer, offset, text} from '../core/arguments/parameters.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {pageable, pageOf, tally} from '../core/paging/page.ts'
import {echo} from '../core/wording.ts'
import {findSymbols} from '../lsp/find.ts'
import {codeTool, fileOrFolder, kindParameter} from '../lsp/parameters.ts'
import {symbolLine} from '../lsp/views.ts'

export default defineTool({
  ...codeTool,
  name: 'find_symbol',
  description: 'Find where classes, functions and the like are defined in a project, by part of their name.',
  effect: 'read',
  parameters: {
    query: text('Part of a name, or a path such as Class/method', {required: true}),
    path: fileOrFolder,
    kind: kindParameter,
    exact: flag('The whole name, in its case'),
    max_results: integer('Most to return', {default: 30, minimum: 1, cap: 200}),
    offset: offset(),
  },
  examples: [{title: 'Find a function', argv: ['gree']}],

  async run({query, path, kind, exact, max_results, offset}, context) {
    const {symbols, isComplete} = await findSymbols(path, {query, kind, exact}, context)
    return pageable(pageOf(symbols, offset, max_results), (page) => ({
      summary: `${tally(page, 'symbol', 'symbols', `for ${echo(query)}`)}${isComplete ? '' : ', so far'}`,
      data: {symbols: page.items, total: symbols.length, complete: isComplete},
      content: page.items.map(symbolLine).join(''),
      truncated: !isComplete,
    }))
  },
})
