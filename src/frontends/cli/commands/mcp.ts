import {choice} from '../../../base/arguments/parameters.ts'
import type {Reply} from '../../../base/envelope.ts'
import {ToolError} from '../../../base/errors.ts'
import type {ToolCall} from '../../../pipeline/call.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import type {Tool} from '../../../pipeline/tool.ts'
import {describeTools, selectionParameters, selectTools} from '../../catalogue/listing.ts'
import {RESULT_FORMS} from '../../mcp/clients.ts'
import type {ServerChoices} from '../../mcp/server.ts'
import {printOnce, reportLostOutput} from '../output.ts'

const CheckedStart = defineTool({
  name: 'mcp',
  description: 'Serve the tools to an MCP client, on standard input and output. The options hold for each call.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {
    ...selectionParameters,
    results: choice('With the envelope, or the text view alone. By default, what suits the client', RESULT_FORMS),
  },
  positionals: [],
  examples: [{title: 'Serve only the tools that read', argv: ['--tag', 'read']}],

  async run(selection, {config, env, toolbox}) {
    selectTools(await describeTools(toolbox, config, env), selection, (message) => {
      throw new ToolError('invalid_input', message, 'gtools tools lists them.')
    })
    return {summary: 'ready to serve', data: selection, content: ''}
  },
})

/** A mistake in the flags or the config is an envelope, as for any command. After that, the output is the protocol's. */
export default class extends CheckedStart {
  protected override async perform(tool: Tool, call: ToolCall): Promise<Reply> {
    const {options} = call
    if (options.yes || options.approve !== undefined)
      throw new ToolError(
        'invalid_input',
        '--yes and --approve are for one call',
        'Use --permission-mode yolo, or allow rules.',
      )
    const reply = await super.perform(tool, call)
    if (!reply.envelope.ok) return reply
    const {serve} = await import('../../mcp/server.ts')
    const writeError = await serve(reply.envelope.data as ServerChoices, call)
    // This keeps an envelope from following the protocol.
    await printOnce('')
    if (writeError) await reportLostOutput(writeError)
    return reply
  }
}
