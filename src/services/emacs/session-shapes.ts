// Babel sessions: lisp/gtools-babel-relay.el and lisp/gtools-babel-session.el
import type {BabelSettings, SessionName} from './shapes.ts'

export type SessionStart = Pick<SessionName, 'kind'> & Partial<Pick<BabelSettings, 'loadPath' | 'execPath'>>

/** The step from the code of a block to its value. */
export interface Evaluation extends SessionName {
  /** What starts the session, if this block is its first. */
  command: string
  /** Where the first word of that is found. */
  program: string | null
  /** The folder of the Org text. */
  home: string
  /** That, or the block's `:dir`. */
  folder: string
  body: string
  /** Its header arguments, and Babel's options, both printed as Lisp. */
  parameters: string
  options: string
}

export interface Evaluated {
  fault: string | null
  /** Printed as Lisp. */
  value: string
  stdout: string
  stderr: string
  exitStatus: number | null
  /** What there is to know about a block that has not failed. */
  caveat: string | null
  /** The interpreter is gone. */
  hasEnded: boolean
  /** Where the interpreter is now, if that is known. */
  folder: string | null
  /** The block has not run, and `fault` says why. */
  isSkipped?: boolean
}

/** The Emacs of a run waits for an `Evaluated`. `element` is an index into the approved ones. */
export interface EvaluationWanted {
  status: 'waiting'
  element: number
  evaluation: Evaluation
}

/** When it is idle, the Emacs of a session waits for an `Evaluation`. `pid` leads the group of the interpreter. */
export type SessionProgress =
  {status: 'idle'; outcome: Evaluated | null} | {status: 'running'; pid: number; emacsPid: number}
