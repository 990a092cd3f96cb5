import {ToolError} from '../../base/errors.ts'
import type {Asker} from '../access/prompt.ts'
import type {Bridge} from './bridge.ts'

/** Puts questions to the user through the bridge, in the chat that they belong to. */
export function askInEmacs(bridge: Bridge, conversation: string | null): Asker {
  return async ({onRevision, ...prompt}) => {
    if (!bridge.exists) {
      const hint =
        'Ask in your reply instead. The user can be asked at a terminal, or in an Emacs with gtools-bridge-mode.'
      throw new ToolError('emacs_unavailable', 'There is nobody to ask', hint)
    }
    const request = {...prompt, conversation, revisable: onRevision !== undefined}
    const answer = await bridge.callEmacs('ask', request)
    if (answer === null || typeof answer === 'string') return answer
    onRevision?.(answer)
    return answer.value
  }
}
