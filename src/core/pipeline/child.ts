// A call that a tool makes of another.
import type {Reply} from '../envelope.ts'
import {ToolError} from '../errors.ts'
import type {Question} from '../permissions/approval.ts'
import {type Asker, inEmacs} from '../prompt.ts'
import {stepToken} from '../settings/options.ts'
import type {Context, Tool} from '../tool.ts'
import type {Call} from './call.ts'

const MAX_DEPTH = 8

/** The calls in which a child has done something that a second run would do again. */
const haveActed = new WeakSet<Context>()

export type RunChild = (tool: Tool, changes: Partial<Call>) => Promise<Reply>

/** Returns only if it succeeds. An approval of the parent is none of the child. */
export async function callChild(
  {name, caller}: {name: string; caller: Tool},
  input: Record<string, unknown>,
  parent: Call,
  context: Context,
  runChild: RunChild,
): Promise<Reply> {
  const {toolbox, options, ancestors = []} = parent
  if (!toolbox || ancestors.length >= MAX_DEPTH)
    throw new ToolError(
      'failed',
      `Tools call one another more than ${MAX_DEPTH} deep`,
      'Ask the user to mend the extension.',
    )
  // A script must not wait on an Emacs that merely happens to run.
  const asker =
    parent.ask ??
    (process.env.GTOOLS_EMACS && context.emacs.exists ? inEmacs(context.emacs, options.conversation) : undefined)
  const ask: Asker | undefined = asker && ((prompt, signal) => context.waitForUser(asker(prompt, signal)))
  const found = await toolbox.find(name)
  // An override that calls its own name means the tool that it has replaced.
  const tool = (found.name === caller.name && (await toolbox.findBuiltIn(name))) || found
  const reply = await runChild(tool, {
    readInput: async () => input,
    options: {...options, approve: undefined},
    cancel: context.signal,
    ask,
  })
  const {error} = reply.envelope
  if (!error && tool.effect !== 'read') haveActed.add(context)
  if (!error) return reply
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
