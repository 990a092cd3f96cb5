import {flag, integer, offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {count, inline} from '../base/wording.ts'
import {queryServers} from '../features/code/client.ts'
import {codeTool, positionOf, positionParameters} from '../features/code/parameters.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {reportUncounted} from '../features/code/uncounted.ts'
import {confineResults} from '../features/code/views.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'find_references',
  description: 'Find every use of a symbol. Call it before changing a signature.',
  effect: 'read',
  parameters: {
    ...positionParameters,
    include_declaration: flag('List the declaration too'),
    max_results: integer('Most results', {default: 50, minimum: 1, cap: 200}),
    offset: offset(),
  },
  examples: [{title: 'Find the uses of a function', argv: ['src/greet.ts', '--symbol', 'greet']}],

  async run(args, context) {
    const {
      result,
      sources,
      isComplete: isInTime,
    } = await queryServers(
      QUESTIONS.references,
      args.path,
      {...positionOf(args), includeDeclaration: args.include_declaration},
      context,
    )
    const all = confineResults(result.places, context)
    const files = new Set(all.map(({path}) => path)).size
    const others = args.offset === 0 ? reportUncounted(result.name, result, 'not counted', context) : {}
    const isComplete = isInTime && result.unresolved.total === 0
    const subject = `to ${result.kind ? `the ${result.kind} ` : ''}${result.name}`

    const candidates = pageOf(all, args.offset, args.max_results)
    const places = candidates.items.map(({path, line, column}) => ({
      path: context.boundary.absolute(path),
      line,
      column,
    }))
    const names = context.softDeadline.aborted
      ? []
      : (await queryServers(QUESTIONS.enclosing, args.path, places, context)).result
    const items = candidates.items.map((place, index) => ({...place, enclosing: names[index] ?? null}))
    return pageable({...candidates, items}, (page) => ({
      summary: `${describePage({...page, isAtLeast: !isComplete}, 'reference', 'references', subject)}${files > 1 ? ` in ${count(files, 'file')}` : ''}`,
      data: {name: result.name, references: page.items, total: all.length, complete: isComplete, sources, ...others},
      content: page.items
        .map(
          ({path, line, enclosing, text}) => `${inline(path)}:${line}:${enclosing ? ` [${enclosing}]` : ''} ${text}\n`,
        )
        .join(''),
      truncated: !isComplete,
    }))
  },
})
