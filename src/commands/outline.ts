import {filter} from '../base/arguments/filters.ts'
import {integer, offset, text} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {inline} from '../base/wording.ts'
import {queryServers} from '../features/code/client.ts'
import {codeTool, kindParameter, sourceFile} from '../features/code/parameters.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {linesOf} from '../features/code/views.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'outline',
  description: "List a source file's classes, functions and the like, with their lines. Cheaper than reading it.",
  effect: 'read',
  parameters: {
    path: sourceFile,
    max_depth: integer('1 for the top level only', {minimum: 1}),
    kind: kindParameter,
    name_contains: filter(text('Only names with this text')),
    offset: offset(),
  },
  examples: [{title: 'Outline a file', argv: ['src/greet.ts']}],

  async run({path, max_depth, kind, name_contains, offset}, context) {
    const {result} = await queryServers(QUESTIONS.outline, path, null, context)
    const symbols = result
      .filter((symbol) => symbol.depth <= (max_depth ?? symbol.depth) && symbol.kind === (kind ?? symbol.kind))
      .filter(({name}) => name.toLowerCase().includes(name_contains?.toLowerCase() ?? ''))
      .map(({path: _, ...symbol}) => symbol)
    // Without its parents above it, a symbol needs its whole path.
    const isTree = kind === undefined && name_contains === undefined
    const labelOf = ({depth, name_path}: (typeof symbols)[number]): string =>
      isTree
        ? name_path
            .split('/')
            .slice(depth - 1)
            .join('/')
        : name_path
    return pageable(pageOf(symbols, offset, symbols.length), (page) => ({
      summary: describePage(page, 'symbol', 'symbols', `in ${inline(path.shown)}`),
      data: {path: path.shown, symbols: page.items, total: symbols.length},
      content: page.items
        .map(
          (symbol) =>
            `${' '.repeat(isTree ? symbol.depth - 1 : 0)}${linesOf(symbol.start_line, symbol.end_line)} ${symbol.kind} ${labelOf(symbol)}\n`,
        )
        .join(''),
    }))
  },
})
