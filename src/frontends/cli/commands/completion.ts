import {choice} from '../../../base/arguments/parameters.ts'
import type {Reply} from '../../../base/envelope.ts'
import type {ToolCall} from '../../../pipeline/call.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import type {Tool} from '../../../pipeline/tool.ts'
import {loadTools, loadUtilities} from '../../catalogue/registry.ts'
import {bashCompletion, zshCompletion} from '../manual/completion.ts'
import {finish} from '../output.ts'

const Script = defineTool({
  name: 'completion',
  description:
    'Print the script that completes commands and flags in a shell. Load it with: source <(gtools completion bash)',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {shell: choice('The shell', ['bash', 'zsh'], {required: true})},
  examples: [{title: 'Print the script for zsh', argv: ['zsh']}],

  async run({shell}) {
    const tools = [...(await loadTools()), ...(await loadUtilities())].map(({tool}) => tool)
    return {
      summary: `completion for ${shell}`,
      data: {},
      content: (shell === 'bash' ? bashCompletion : zshCompletion)(tools),
    }
  },
})

/** The shell needs the script as it is, without an envelope. */
export default class extends Script {
  protected override async perform(tool: Tool, call: ToolCall): Promise<Reply> {
    const reply = await super.perform(tool, call)
    if (reply.envelope.ok) await finish(reply.content, 0)
    return reply
  }
}
