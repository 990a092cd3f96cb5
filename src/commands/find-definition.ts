import {offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {queryServers} from '../features/code/client.ts'
import {codeTool, positionOf, positionParameters} from '../features/code/parameters.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {confineDefinitions, placeLine} from '../features/code/views.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'find_definition',
  description: 'Find where the name at a place in a file is defined. To read that code too, call inspect_symbol_at.',
  tags: ['code', 'extra'],
  effect: 'read',
  parameters: {...positionParameters, offset: offset()},
  examples: [{title: 'Go from a call to its function', argv: ['src/greet.ts', '--line', '3', '--symbol', 'greet']}],

  async run(args, context) {
    const {result, isComplete, sources} = await queryServers(QUESTIONS.definition, args.path, positionOf(args), context)
    const definitions = await confineDefinitions(result.places, context)
    return pageable(pageOf(definitions, args.offset, definitions.length), (page) => ({
      summary: describePage(page, 'definition', 'definitions', `of ${result.name}`),
      data: {name: result.name, definitions: page.items, sources},
      content: page.items.map(placeLine).join(''),
      truncated: !isComplete,
    }))
  },
})
