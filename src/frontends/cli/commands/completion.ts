import {choice} from '../../../base/arguments/parameters.ts'
import type {Reply} from '../../../base/envelope.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {bashCompletion, zshCompletion} from '../manual/shell-completion.ts'
import {printOnce} from '../output.ts'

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

  async run({shell}, {toolbox}) {
    const tools = [...(await toolbox.listTools()), ...(await toolbox.listUtilities())]
    return {
      summary: `completion for ${shell}`,
      data: {},
      content: (shell === 'bash' ? bashCompletion : zshCompletion)(tools),
    }
  },
})

/** The shell needs the script as it is, without an envelope. */
export default class extends Script {
  protected override print(reply: Reply): Promise<void> {
    return reply.envelope.ok ? printOnce(reply.content) : super.print(reply)
  }
}
