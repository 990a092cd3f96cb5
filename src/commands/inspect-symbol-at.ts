import {offset} from '../base/arguments/parameters.ts'
import {answerWithInspection} from '../features/code/inspection.ts'
import {codeTool, positionOf, positionParameters} from '../features/code/parameters.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'inspect_symbol_at',
  description:
    'Show the signature, docs and body of the name at a place in a file. Call it where several symbols share a name.',
  tags: ['code', 'extra'],
  effect: 'read',
  parameters: {...positionParameters, offset: offset()},
  examples: [{title: 'Inspect what is called on a line', argv: ['src/greet.ts', '--line', '3', '--symbol', 'greet']}],

  run: async (args, context) => answerWithInspection(args.path, positionOf(args), args.offset, context),
})
