import {readCatalogue, type Selection, select, selectionParameters} from '../../catalogue/catalogue.ts'
import {defineTool} from '../../core/command/tool-command.ts'
import type {Reply} from '../../core/envelope.ts'
import {ToolError} from '../../core/errors.ts'
import type {Call} from '../../core/pipeline/call.ts'
import type {Tool} from '../../core/tool.ts'
import {finish} from '../output.ts'

const CheckedStart = defineTool({
  name: 'mcp',
  description: 'Serve the tools to an MCP client, on standard input and output. The options hold for each call.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: selectionParameters,
  positionals: [],
  examples: [{title: 'Serve only the tools that read', argv: ['--tag', 'read']}],

  async run(selection, {config}) {
    select(await readCatalogue(config), selection, (message) => {
      throw new ToolError('invalid_input', message, 'gtools tools lists them.')
    })
    return {summary: 'ready to serve', data: selection, content: ''}
  },
})

/** A mistake in the flags or the config is an envelope, as for any command. After that, the output is the protocol's. */
export default class extends CheckedStart {
  protected override async perform(tool: Tool, call: Call): Promise<Reply> {
    const {options, cancel, toolbox} = call
    if (options.yes || options.approve !== undefined)
      throw new ToolError(
        'invalid_input',
        '--yes and --approve are for one call',
        'Use --permission-mode yolo, or allow rules.',
      )
    const reply = await super.perform(tool, call)
    if (!reply.envelope.ok) return reply
    await (await import('../../mcp/server.ts')).serve(reply.envelope.data as Selection, {options, cancel, toolbox})
    await finish('', 0)
    return reply
  }
}
