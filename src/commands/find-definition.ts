import {offset} from '../core/arguments/parameters.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {pageable, pageOf, tally} from '../core/paging/page.ts'
import {query} from '../lsp/ask.ts'
import {codeTool, positionOf, positionParameters} from '../lsp/parameters.ts'
import {confinedOrNamed, placeLine} from '../lsp/views.ts'

export default defineTool({
  ...codeTool,
  name: 'find_definition',
  description: 'Find where the name at a place in a file is defined.',
  effect: 'read',
  parameters: {...positionParameters, offset: offset()},
  examples: [{title: 'Go from a call to its function', argv: ['src/greet.ts', '--line', '3', '--symbol', 'greet']}],

  async run(args, context) {
    const {result, isComplete} = await query('definition', args.path, positionOf(args), context)
    const definitions = confinedOrNamed(result.places, context)
    return pageable(pageOf(definitions, args.offset, definitions.length), (page) => ({
      summary: tally(page, 'definition', 'definitions', `of ${result.name}`),
      data: {name: result.name, definitions: page.items},
      content: page.items.map(placeLine).join(''),
      truncated: !isComplete,
    }))
  },
})
