// What the operations of lisp/gtools-capture.el take and give.
import type {OrgDate} from './org-shapes.ts'

export interface CaptureTemplate {
  key: string
  description: string
  type: string
  /** Null where a function or the clock decides. */
  file: string | null
  place: string | null
  template: string | null
  /** The file that has the text of `template`, if one does. */
  templateFile?: string | null
  isImmediate: boolean
  /** Null until the template is made. An Emacs with an earlier release of the package does not say. */
  fields?: CaptureFields | null
}

/** What can be filled in a template. */
export interface CaptureFields {
  prompts: CapturePrompt[]
  /** What it keeps of a date, apart from its prompts. `rest` is the end of a range, a repeater and a warning. */
  dateParts: ('day' | 'time' | 'rest')[]
  hasDateTree: boolean
  /** Org would prompt for the day under which to file it. */
  asksForDay: boolean
  /** Its heading has a place to type in, such as `%?`. */
  hasTitlePlace: boolean
  /** Only the row of a table can lack a place for text. */
  takesText: boolean
  isEntry: boolean
}

export interface CapturePrompt {
  /** No other prompt of the template has it, in any case. */
  name: string
  kind: 'text' | 'property' | 'tags' | 'date' | 'clipboard' | 'link'
  default: string | null
  choices: string[]
  isInHeading: boolean
}

/** Tags are a text, with spaces between them. */
export type CaptureAnswer = {name: string; text: string} | {name: string; date: OrgDate}

export interface CaptureNote {
  text: string
  /** For the place that the heading has. Without one, it leads the text. */
  title?: string
  /** For the heading, if no prompt takes them. */
  tags?: string
  date?: OrgDate
  answers?: CaptureAnswer[]
}

/** An Emacs with an earlier release of the package tells neither of `edits` nor of `lostAnswers`. */
export type Captured = {edits?: CaptureEdits[]} & (
  | {status: 'cancelled'}
  | {status: 'filed'; text: string; file?: string | null; line?: number; outline?: string[]; lostAnswers?: string[]}
)

/** What a capture has done to one file, or to its buffer if that is not saved. */
export type CaptureEdits = {name: string; file: string; isSaved: boolean; isNew: boolean; wasUnsaved: boolean} & (
  | {obstacle: 'elsewhere' | 'too-large' | 'differs'}
  | ({obstacle: null} & CaptureVersions)
)

/** Each is the whole content in base64: the bytes of the file, or the text of the buffer in UTF-8. */
export interface CaptureVersions {
  /** Of the capture's own edits, the latest first. Between them lie those of others. */
  stretches: {before: string; after: string}[]
  /** Null if it is as the latest stretch has left it. */
  present: string | null
}
