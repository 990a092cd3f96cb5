import {offset, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {inline, quoteClipped} from '../base/wording.ts'
import {findSymbols} from '../features/code/find.ts'
import {answerWithInspection} from '../features/code/inspection.ts'
import {codeTool, fileOrFolder, kindParameter} from '../features/code/parameters.ts'
import {symbolLine} from '../features/code/views.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

const CANDIDATES_LISTED = 12

export default defineTool({
  ...codeTool,
  name: 'inspect_symbol',
  description: "Show a symbol's signature, docs and body. Call it to read one definition, not its file.",
  effect: 'read',
  parameters: {
    query: text('The name, or Class/method', {required: true}),
    path: fileOrFolder,
    kind: kindParameter,
    offset: offset(),
  },
  examples: [{title: 'Inspect a function', argv: ['greet']}],

  async run({query, path, kind, offset}, context) {
    const {symbols, isComplete} = await findSymbols(path, {query, kind, exact: true, isDistinct: true}, context)
    const [symbol, ...others] = symbols
    if (!symbol) {
      const message = `No ${kind ?? 'symbol'} ${quoteClipped(query)} ${isComplete ? 'is defined' : 'was found so far'} in ${inline(path.shown)}`
      throw new ToolError(
        isComplete ? 'not_found' : 'not_ready',
        message,
        'find_symbol takes part of a name; inspect_symbol_at takes a use of a local or imported one.',
      )
    }
    if (others.length > 0) {
      const candidates = symbols.slice(0, CANDIDATES_LISTED)
      const listed = candidates.map((candidate) => symbolLine(candidate).trim()).join('; ')
      throw new ToolError(
        'ambiguous',
        `${quoteClipped(query)} names ${symbols.length} symbols: ${listed}`,
        'Narrow it by path, kind or name path, or call inspect_symbol_at.',
        {candidates},
      )
    }
    const {line, column, name} = symbol
    return answerWithInspection(context.boundary.admit(symbol.path), {line, column, symbol: name}, offset, context)
  },
})
