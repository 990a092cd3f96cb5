import type {Question} from './approval.ts'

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
