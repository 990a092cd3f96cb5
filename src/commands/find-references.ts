import {flag, integer, offset} from '../core/arguments/parameters.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {pageable, pageOf, tally} from '../core/paging/page.ts'
import {count, inline} from '../core/wording.ts'
import {query} from '../lsp/ask.ts'
import {codeTool, positionOf, positionParameters} from '../lsp/parameters.ts'
import {confined, reportUnaccounted} from '../lsp/views.ts'

export default defineTool({
  ...codeTool,
  name: 'find_references',
  description: 'Find every use of a symbol in the project. It also reports where else its name stands as text.',
  effect: 'read',
  parameters: {
    ...positionParameters,
    include_declaration: flag('List the declaration too'),
    max_results: integer('Most to return', {default: 50, minimum: 1, cap: 200}),
    offset: offset(),
  },
  examples: [{title: 'Find the uses of a function', argv: ['src/greet.ts', '--symbol', 'greet']}],

  async run(args, context) {
    const {result, isComplete} = await query(
      'references',
      args.path,
      {...positionOf(args), includeDeclaration: args.include_declaration},
      context,
    )
    const all = confined(result.places, context)
    const files = new Set(all.map(({path}) => path)).size
    const others = args.offset === 0 ? reportUnaccounted(result.name, result.unaccounted, 'not counted', context) : {}

    const candidates = pageOf(all, args.offset, args.max_results)
    const places = candidates.items.map(({path, line, column}) => ({
      path: context.boundary.absolute(path),
      line,
      column,
    }))
    const names = context.wrapUp.aborted ? [] : (await query('enclosing', args.path, {places}, context)).result
    const items = candidates.items.map((place, index) => ({...place, enclosing: names[index] ?? null}))
    return pageable({...candidates, items}, (page) => ({
      summary: `${tally(page, 'reference', 'references', `to ${result.name}`)}${files > 1 ? ` in ${count(files, 'file')}` : ''}${isComplete ? '' : ', so far'}`,
      data: {name: result.name, references: page.items, total: all.length, complete: isComplete, ...others},
      content: page.items
        .map(
          ({path, line, enclosing, text}) => `${inline(path)}:${line}:${enclosing ? ` [${enclosing}]` : ''} ${text}\n`,
        )
        .join(''),
      truncated: !isComplete,
    }))
  },
})
