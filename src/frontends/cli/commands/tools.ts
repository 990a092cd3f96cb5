import {version} from '../../../../package.json'
import {count} from '../../../base/wording.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {titleOf} from '../../../pipeline/tool.ts'
import {MODES} from '../../../services/config/permissions.ts'
import {type CatalogueEntry, describeTools, selectionParameters, selectTools} from '../../catalogue/listing.ts'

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

  async run(selection, {config, env, toolbox, warn}) {
    const tools = selectTools(await describeTools(toolbox, config, env), selection, warn)
    return {
      summary: count(tools.length, 'tool'),
      data: {version, tools, has_response_hook: toolbox.middleware.some(({onResponse}) => onResponse)},
      content: tools.map(toolLine).join(''),
    }
  },
})

function toolLine(tool: CatalogueEntry): string {
  const facts = [tool.category, tool.effect]
  if (!tool.available) facts.push('unavailable')
  if (tool.modes.length < MODES.length) facts.push(`only in ${tool.modes.join(' and ')} mode`)
  return `${tool.name} (${facts.join(', ')}): ${titleOf(tool)}\n`
}
