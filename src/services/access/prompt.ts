import type {Question} from './approval.ts'

/** A question for the user, in any front end. */
export interface Prompt {
  question: string
  detail?: string
  /** With the first two, Emacs offers fixed keys. For a plan, it also switches the chat's mode itself. */
  kind: 'approval' | 'plan' | 'question'
  /** Without any, the answer is free text. */
  choices: {value: string; label: string}[]
  /** With this, a front end that can lets the user edit the detail, and say why they refuse. */
  onRevision?(revision: Revision): void
}

/** What a user may add to their answer. */
export interface Revision {
  /** The detail as they have edited it. */
  text: string | null
  reason: string | null
}

/** Null when the user declines to answer. */
export type Asker = (prompt: Prompt, signal: AbortSignal) => Promise<string | null>

export const approvalPrompt = ({
  title,
  reason,
  preview,
  warnings = [],
  amendment_error: mistake,
}: Question): Prompt => ({
  question: mistake
    ? `The amendment cannot be applied: ${mistake.message}. May gtools ${title} without it?`
    : `May gtools ${title}?`,
  detail: `${preview}${[...warnings, reason].join('\n')}\n`,
  kind: 'approval',
  choices: [
    {value: 'yes', label: 'allow'},
    {value: 'no', label: 'refuse'},
  ],
})
