import type {Bridge} from './emacs/bridge.ts'
import {ToolError} from './errors.ts'
import type {Question} from './permissions/approval.ts'

/** A question for the user, in any front end. */
export interface Prompt {
  question: string
  detail?: string
  /** With the first two, Emacs offers fixed keys. For a plan, it also switches the chat's mode itself. */
  kind: 'approval' | 'plan' | 'question'
  /** Without any, the answer is free text. */
  choices: {value: string; label: string}[]
}

/** Null when the user declines to answer. */
export type Asker = (prompt: Prompt, signal: AbortSignal) => Promise<string | null>

export const approvalPrompt = ({title, reason, preview}: Question): Prompt => ({
  question: `May gtools ${title}?`,
  detail: `${preview}${reason}\n`,
  kind: 'approval',
  choices: [
    {value: 'yes', label: 'allow'},
    {value: 'no', label: 'refuse'},
  ],
})

export function inEmacs(emacs: Bridge, conversation: string | null): Asker {
  return (prompt) => {
    if (emacs.exists) return emacs.ask('ask', {...prompt, conversation})
    const hint =
      'Ask in your reply instead. The user can be asked at a terminal, or in an Emacs with gtools-bridge-mode.'
    throw new ToolError('emacs_unavailable', 'There is nobody to ask', hint)
  }
}
