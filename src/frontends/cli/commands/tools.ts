import {version} from '../../../../package.json'
import {count} from '../../../base/wording.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {MODES} from '../../../services/config/permissions.ts'
import {readCatalogue, select, selectionParameters, titleOf} from '../../catalogue/catalogue.ts'
import {extensions} from '../../catalogue/registry.ts'

export default defineTool({
  name: 'tools',
  description:
    'List the tools that a model may call. Each has its description and its JSON Schema. The list is never cut.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: selectionParameters,
  examples: [{title: 'List the git tools', argv: ['--category', 'git', '--format', 'text']}],

  async run({category, tag}, context) {
    const tools = select(await readCatalogue(context.config, context.env), {category, tag}, context.warn)
    return {
      summary: count(tools.length, 'tool'),
      data: {
        version,
        tools,
        has_response_hook: (await extensions())?.middleware.some(({onResponse}) => onResponse) ?? false,
      },
      content: tools
        .map(
          (tool) =>
            `${tool.name} (${tool.category}, ${tool.effect}${tool.available ? '' : ', unavailable'}${tool.modes.length < MODES.length ? `, only in ${tool.modes.join(' and ')} mode` : ''}): ${titleOf(tool)}\n`,
        )
        .join(''),
    }
  },
})
