import {choice, flag, offset, text} from '../base/arguments/parameters.ts'
import {quoteClipped} from '../base/wording.ts'
import {describeSymbol, descriptionPage, findInManuals, findSource, searchSymbols} from '../features/help/answers.ts'
import {looksSecret} from '../features/help/help.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  name: 'search_emacs_help',
  description:
    'Look up what Emacs and its packages can do. Start with apropos; function, variable and source take an exact ' +
    'name.',
  category: 'emacs',
  tags: ['emacs'],
  effect: 'read',
  parameters: {
    query: text('Words, or a symbol', {required: true}),
    kind: choice('Default apropos', ['apropos', 'function', 'variable', 'source', 'manual'], {
      default: 'apropos',
    }),
    include_value: flag('Show its value too'),
    offset: offset(),
  },
  examples: [
    {title: 'Find a function by what it does', argv: ['levenshtein']},
    {title: 'Read its documentation', argv: ['string-distance', '--kind', 'function']},
  ],

  async prepare({query, kind, include_value, offset}, context) {
    const lookUp = {title: `look up ${quoteClipped(query)} in Emacs`, preview: `${kind}: ${query}\n`}
    const name = query.trim().replace(/^(#?'|`)(.+?)'?$/, '$2')
    if (include_value && kind !== 'variable') context.warn('include_value applies only to kind variable.')
    if (kind === 'apropos') return {...lookUp, run: () => searchSymbols(query, offset, context)}
    if (kind === 'manual') return {...lookUp, run: () => findInManuals(query, offset, context)}
    if (kind === 'source') return {...lookUp, run: () => findSource(name, offset, context)}

    const described = await describeSymbol(name, kind, false, context)
    const isSecret = [name, described.result.aliasOf].some(looksSecret)
    const wantsValue = include_value && kind === 'variable'
    if (wantsValue && isSecret) context.warn('Its value is withheld, as the name suggests a secret.')
    if (!wantsValue || isSecret) return {...lookUp, run: async () => descriptionPage(described, offset, context.budget)}
    return {
      title: `read the value of ${quoteClipped(name)}`,
      preview: `The global value of the variable ${name}.\n`,
      caution: "a variable's value may be private",
      run: async () => descriptionPage(await describeSymbol(name, kind, true, context), offset, context.budget),
    }
  },
})
