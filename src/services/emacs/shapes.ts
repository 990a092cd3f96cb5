// The data that the operations of operations.ts take and give.
import type {Prompt, Revision} from '../access/prompt.ts'

// Buffers: lisp/gtools-live-buffers.el

/** A name alone could have passed to another buffer since it was looked up. */
export interface BufferId {
  name: string
  /** As Emacs spells it. */
  file: string | null
}

/** A buffer that is to be changed, made or killed. */
export interface BufferPlace extends BufferId {
  /** The real path of its file. */
  path: string | null
  folder: string | null
  /** The major mode of a buffer that is made or killed. */
  mode?: string
}

export interface BufferChange extends BufferPlace {
  /** Digests of its text in UTF-8. Null where there is no buffer. */
  before: string | null
  after: string | null
  /** These count characters, from 0. */
  splices: {start: number; end: number; text: string}[]
}

export interface LiveBuffer extends BufferId {
  folder: string | null
  /** It is Dired, and so shows its folder. */
  listsFolder: boolean
  isRemote: boolean
  isIndirect: boolean
  /** Its major mode, then those that this derives from. */
  modes: string[]
  size: number
  isModified: boolean
  /** It is unmodified, and its file has changed since it was read. */
  isStale: boolean
  isReadOnly: boolean
  /** Flymake or Flycheck is on. An Emacs with an earlier release of the package does not say. */
  hasChecker?: boolean
}

// What the user sees: lisp/gtools-context.el

export interface WindowView {
  isChat: boolean
  lines: LineSpan
  /** The user may have passed through other windows on the way from their selection to the chat. */
  selected: LineSpan | null
}

export interface EditorView {
  windows: (WindowView & {buffer: LiveBuffer})[]
  /** The buffer that the user was last in. */
  current: LiveBuffer | null
  compilation: LiveBuffer | null
}

/** Lines count from the start of the buffer, however it is narrowed. Both belong to the span. */
export interface LineSpan {
  first: number
  last: number
}

/** Both count from 1, and a column counts characters. */
export interface BufferPosition {
  line: number
  column: number
}

export interface Selection {
  start: BufferPosition
  /** Just after its last character. */
  end: BufferPosition
  isRectangle: boolean
  /** In characters, of which `text` may have only the first. */
  length: number
  text: string | null
}

export interface BufferFocus {
  /** All of the buffer. Null, like each other piece of its text, unless that was asked for and is not too large. */
  text: string | null
  projectRoot: string | null
  point: BufferPosition
  narrowing: LineSpan | null
  selection: Selection | null
  /** It is `unknown` where the major mode could not be asked, or gave no answer. */
  definition: {name: string | null; lines: LineSpan} | 'unknown' | null
}

// What Emacs knows to be wrong: lisp/gtools-problems.el

export interface EditorProblem {
  /** As the checker or the compiler spells it. Null for the buffer that was checked. */
  file: string | null
  line: number | null
  column: number | null
  severity: 'error' | 'warning' | 'note'
  message: string
}

export interface BufferCheck {
  checker: 'Flymake' | 'Flycheck'
  /** After `stale`, the text has changed since the last check. After `unchecked`, there has been none, or it failed. */
  state: 'finished' | 'running' | 'stale' | 'unchecked'
  /** Those of its backends that have given up. */
  failed: string[]
  problems: (EditorProblem & {code: string | null})[]
}

export interface Compilation {
  command: string | null
  /** Such as `running` or `exit [2]`. */
  status: string | null
  /** Its `message` is the whole line of output, and its file may lie in any of the `folders`. */
  problems: (EditorProblem & {file: string; folders: string[]; outputLine: number})[]
  /** False if the output is too long for all of its problems to be listed. */
  isWhole: boolean
}

// Help: lisp/gtools-help.el and lisp/gtools-apropos.el

export interface SymbolFacts {
  name: string
  type: string
  signature: string | null
  doc: string
  library: string | null
  aliasOf: string | null
  obsolete: string | null
}

export interface SymbolDescription extends SymbolFacts {
  keys: string[]
  value: string | null
}

export interface AproposQuery {
  words: string[]
  /** A symbol of this name comes first. */
  exactName: string
  /** How many of the words a symbol must have at least. */
  fewest: number
  offset: number
  limit: number
}

export interface AproposPage {
  hits: SymbolFacts[]
  total: number
  /** How many of the words each of the hits has. */
  wordsFound: number
}

export interface LispSource {
  name: string
  kind: string
  file: string
  line: number
  /** Its file lies in a folder of the load path. */
  isLibrary: boolean
  text: string
}

// Babel: lisp/gtools-babel-settings.el, lisp/gtools-babel.el and lisp/gtools-babel-run.el

/** What a batch Emacs takes over from the user's. */
export interface BabelSettings extends Pick<LispSettings, 'executable' | 'loadPath'> {
  environment: string[]
  execPath: string[]
  languages: string[]
  /** An alist of Babel's options, printed as Lisp. */
  options: string
}

/** An Org text, with all that a batch Emacs needs to read it. */
export interface BabelText extends Partial<Pick<BabelSettings, 'loadPath' | 'execPath' | 'options'>> {
  text: string
  folder: string
  file: string | null
  languages: string[]
  /** Org's support for any other language is loaded on demand. */
  anyLanguage: boolean
  allowLisp: boolean
}

/** As in Org, blocks that name the same session share it, whichever text they are in. */
export interface SessionName {
  kind: 'R' | 'python' | 'shell'
  name: string
}

/** A block, a call, or a named table or the like. */
export interface BabelElement {
  position: number
  line: number
  name: string | null
  isRunnable: boolean
  language?: string | null
  /** Org's support for the language, where that was loaded on demand. */
  library?: string | null
  headers: string
  /** Its code as it is written. */
  source?: string | null
  /** Its code with the noweb references filled in. */
  body: string
  /** Its session, if that is of a kind that can last. */
  session?: SessionName | null
  /** Why it will not run. */
  obstacle?: string | null
}

export interface BlockOutcome {
  status: 'ok' | 'failed' | 'skipped'
  reason: string | null
  output: string
  stderr: string
  exitStatus: number | null
  /** Its `:file`, once that has been checked. */
  file: {path: string; size: number} | null
  /** Where it has run, or where it has left its session. */
  folder?: string
  /** It was skipped for its `:cache`. */
  isCached?: boolean
  /** The line of its result in the new text, or else its own. */
  resultLine?: number
}

// Questions: lisp/gtools-question.el

export interface EmacsPrompt extends Omit<Prompt, 'onRevision'> {
  conversation: string | null
  revisable: boolean
}

/** To a question that is `revisable`, Emacs answers with an object. The Lisp of an earlier release never does. */
export type EmacsAnswer = string | null | (Revision & {value: string | null})

// Snippets: lisp/gtools-snippets.el

export interface Snippet {
  package: string
  mode: string
  key: string | null
  description: string | null
  text: string
}

// The byte compiler: lisp/gtools-lisp-settings.el

/** Which Emacs the user runs, and where that finds its libraries. */
export interface LispSettings {
  executable: string
  loadPath: string[]
  /** Its init files, its own folder and that of its packages. */
  initFiles: string[]
}
