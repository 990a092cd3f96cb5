import type {Call as HookCall, Result} from '../../types/extension.d.ts'
import {withDeadline} from '../base/deadline.ts'
import {failure, type Reply} from '../base/envelope.ts'
import {messageOf, ToolError, toToolError} from '../base/errors.ts'
import {isObject} from '../base/json.ts'
import {textView} from '../base/text-view.ts'
import {head, oneLine} from '../base/wording.ts'
import type {Hooks, Tool} from './tool.ts'

const CUT_WARNING = 'What a middleware added is cut to the budget.'

/** A reply as extensions see it. */
export function toHookResult({
  envelope: {ok, summary, data, truncated, next, warnings, error},
  content,
}: Reply): Result {
  return structuredClone({ok, summary, content, data, truncated, next, warnings, error})
}

/** Whatever goes wrong in the user's code is reported with the name of its file. */
export async function attributeErrors<Value>(
  what: string,
  file: string,
  work: () => Value | Promise<Value>,
): Promise<Value> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof ToolError) throw error
    throw new ToolError(
      'failed',
      `${what} failed: ${messageOf(error)}`,
      `If the call is right, ask the user to look at ${file}.`,
      {file},
    )
  }
}

/** The hooks of one call, in the order of their registration. */
export class HookChain {
  #call: HookCall | undefined

  constructor(
    private readonly hooks: Hooks[],
    private readonly tool: Tool,
    private readonly conversation: string | null,
  ) {}

  async onCall(args: HookCall['args']): Promise<HookCall['args']> {
    let call = {
      name: this.tool.name,
      effect: this.tool.effect,
      conversation: this.conversation,
      args: structuredClone(args),
    }
    for (const hooks of this.hooks) {
      await attributeErrors('The middleware onCall', hooks.file, async () => {
        const replacement: unknown = (await hooks.onCall?.(call)) ?? call
        if (!isObject(replacement) || !isObject(replacement.args) || (replacement.name ?? call.name) !== this.tool.name)
          throw new Error('it must return the same call with other args, or nothing')
        call = {...call, args: replacement.args}
      })
    }
    this.#call = call
    return call.args
  }

  /** The hooks see neither a call that is waiting for approval, nor one that did not get past `onCall`. */
  async onResult(reply: Reply, budget: number, timeout: number): Promise<Reply> {
    const call = this.#call
    if (!call || reply.envelope.error?.code === 'approval_required') return reply
    try {
      return await withDeadline(timeout, new AbortController().signal, async () => {
        let current = reply
        for (const hooks of this.hooks) {
          if (!hooks.onResult) continue
          current = await attributeErrors('The middleware onResult', hooks.file, async () => {
            const result = toHookResult(current)
            return applyReplacement(current, (await hooks.onResult?.(result, call)) ?? result)
          })
        }
        return current.content === reply.content ? current : cutToBudget(current, budget)
      })
    } catch (error) {
      const {code, message, hint, details} = toToolError(error)
      const hasActed = reply.envelope.ok && this.tool.effect !== 'read'
      const note = hasActed ? ` (${this.tool.name} itself had already run; list_changes shows any change)` : ''
      return failure(this.tool.name, new ToolError(code, message + note, hint, details))
    }
  }
}

function applyReplacement(reply: Reply, replacement: string | Partial<Result>): Reply {
  const {envelope} = reply
  const {
    summary = envelope.summary,
    content = reply.content,
    warnings = envelope.warnings,
    data = envelope.data,
  } = typeof replacement === 'string' ? {content: replacement} : replacement
  if (![summary, content, ...warnings].every((text) => typeof text === 'string') || (envelope.ok && !isObject(data)))
    throw new Error('summary, content and each warning must be a string, and data an object')
  // The envelope has no place for the content but its data.
  const isOnlyContent = content !== reply.content && JSON.stringify(data) === JSON.stringify(envelope.data)
  const newData = envelope.ok ? JSON.parse(JSON.stringify({...data, ...(isOnlyContent && {content})})) : null
  const hasBareSummary = reply.hasBareSummary && summary === envelope.summary
  return {
    ...reply,
    content,
    hasBareSummary,
    envelope: {...envelope, summary: oneLine(summary), warnings, data: newData},
  }
}

function cutToBudget(reply: Reply, budget: number): Reply {
  if (Buffer.byteLength(textView(reply)) <= budget) return reply
  const envelope = {...reply.envelope, truncated: true, warnings: [...reply.envelope.warnings, CUT_WARNING]}
  const room = Math.max(0, budget - Buffer.byteLength(textView({envelope, content: '.'})))
  const content = Buffer.from(head(reply.content, room))
    .toString('utf8', 0, room)
    .replace(/\ufffd$/, '')
  const data = envelope.data && 'content' in envelope.data ? {...envelope.data, content} : envelope.data
  return {...reply, content, envelope: {...envelope, data}}
}
