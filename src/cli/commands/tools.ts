import {readCatalogue, titleOf} from '../../catalogue/catalogue.ts'
import {extensions} from '../../catalogue/registry.ts'
import {text} from '../../core/arguments/parameters.ts'
import {defineTool} from '../../core/command/tool-command.ts'
import {suggest} from '../../core/nearest.ts'
import {MODES} from '../../core/permissions/modes.ts'
import {count, echo} from '../../core/wording.ts'

export default defineTool({
  name: 'tools',
  description:
    'List the tools that a model may call. Each has its description and its JSON Schema. The list is never cut.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {category: text('Only tools of this category'), tag: text('Only tools with this tag')},
  examples: [{title: 'List the git tools', argv: ['--category', 'git', '--format', 'text']}],

  async run({category, tag}, context) {
    const catalogue = await readCatalogue()
    const warnIfUnknown = (kind: string, given: string | undefined, all: string[]): void => {
      if (given === undefined || all.includes(given)) return
      context.warn(
        `No tool has the ${kind} ${echo(given)}. ${suggest(given, all, `There are: ${[...new Set(all)].join(', ')}.`)}`,
      )
    }
    warnIfUnknown(
      'category',
      category,
      catalogue.map((tool) => tool.category),
    )
    warnIfUnknown(
      'tag',
      tag,
      catalogue.flatMap((tool) => tool.tags),
    )

    const tools = catalogue.filter(
      (tool) => (!category || tool.category === category) && (!tag || tool.tags.includes(tag)),
    )
    return {
      summary: count(tools.length, 'tool'),
      data: {tools, has_response_hook: (await extensions())?.middleware.some(({onResponse}) => onResponse) ?? false},
      content: tools
        .map(
          (tool) =>
            `${tool.name} (${tool.category}, ${tool.effect}${tool.available ? '' : ', unavailable'}${tool.modes.length < MODES.length ? `, only in ${tool.modes.join(' and ')} mode` : ''}): ${titleOf(tool)}\n`,
        )
        .join(''),
    }
  },
})
