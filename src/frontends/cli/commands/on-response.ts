import {content} from '../../../base/arguments/parameters.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {attributeErrors} from '../../../pipeline/middleware.ts'

export default defineTool({
  name: 'on_response',
  description: "Pass an assistant's finished message through the onResponse hooks of your extensions. It is never cut.",
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {message: content('The message', {required: true})},
  examples: [{title: 'Try the hooks', argv: ['All done.']}],

  async run(args, {conversation, toolbox}) {
    let {message} = args
    for (const hooks of toolbox.middleware) {
      await attributeErrors('The middleware onResponse', hooks.file, async () => {
        const replacement: unknown = (await hooks.onResponse?.(message, {conversation})) ?? message
        if (typeof replacement !== 'string') throw new Error('it must return a string, or nothing')
        message = replacement
      })
    }
    const changed = message !== args.message
    return {
      summary: changed ? 'replaced the message' : 'left the message as it is',
      data: {message, changed},
      content: message,
    }
  },
})
