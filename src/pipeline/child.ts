// A call that a tool makes of another.
import type {Reply} from '../base/envelope.ts'
import {ToolError} from '../base/errors.ts'
import type {Question} from '../services/access/approval.ts'
import type {Asker} from '../services/access/prompt.ts'
import {stepToken} from '../services/config/options.ts'
import {askInEmacs} from '../services/emacs/ask-in-emacs.ts'
import type {ToolCall} from './call.ts'
import type {Context, Tool} from './tool.ts'

const MAX_DEPTH = 8

/** The calls in which a child has done something that a second run would do again. */
const haveActed = new WeakSet<Context>()

export type RunChild = (tool: Tool, changes: Partial<ToolCall>) => Promise<Reply>

/** Returns only if it succeeds. A child call needs its own approval; it does not inherit the parent's. */
export async function callChild(
  {name, caller}: {name: string; caller: Tool},
  input: Record<string, unknown>,
  parent: ToolCall,
  context: Context,
  runChild: RunChild,
): Promise<Reply> {
  const {toolbox, options, ancestors = []} = parent
  if (ancestors.length >= MAX_DEPTH)
    throw new ToolError(
      'failed',
      `Tools call one another more than ${MAX_DEPTH} deep`,
      'Ask the user to mend the extension.',
    )
  const asker = parent.askUser ?? (context.canAskUser() ? askInEmacs(context.bridge, context.conversation) : undefined)
  const askUser: Asker | undefined = asker && ((prompt, signal) => context.waitForUser(asker(prompt, signal)))
  const found = await toolbox.findTool(name)
  // An override that calls its own name means the tool that it has replaced.
  const replaced = found.name === caller.name ? await toolbox.findBuiltIn(name) : undefined
  const tool = replaced ?? found
  const reply = await runChild(tool, {
    readInput: async () => input,
    options: {...options, approve: undefined},
    cancel: context.signal,
    askUser,
  })
  const {error} = reply.envelope
  if (!error) {
    if (tool.effect !== 'read') haveActed.add(context)
    return reply
  }
  if (error.code !== 'approval_required')
    throw new ToolError(error.code, `${name}: ${error.message}`, error.hint, error.details)

  if (haveActed.has(context)) {
    const message = `Earlier steps were done, but nobody can be asked about the next: ${error.details.title}`
    throw new ToolError(
      'denied',
      message,
      'list_changes shows what was changed. The user can run it in Emacs, at a terminal, or with --yes.',
    )
  }
  const question = error.details as Question
  const token = stepToken(options, question.token.split('.').at(-1) ?? '')
  const hint = `This step was not done. If the user approves it, repeat the whole call with --approve ${token}`
  throw new ToolError(error.code, error.message, hint, {...question, token})
}
