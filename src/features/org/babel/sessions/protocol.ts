// A `:session` that lasts for a conversation. A run stays in the call's own batch Emacs, which hands each block that has
// a session to `SessionsOfRun` (client.ts). That asks `SessionPool` (resident.ts), in the daemon, which keeps a
// `BabelSession` (session.ts) for each: a batch Emacs with one interpreter. A `SessionRecord` (record.ts) on disk says what has
// run there, so that a later call can tell what was lost. This file has what a call can ask of the daemon.
import type {Environment} from '../../../../base/folders.ts'
import {defineOperation} from '../../../../services/daemon/resident.ts'
import type {Evaluated, Evaluation, SessionStart} from '../../../../services/emacs/session-shapes.ts'
import type {BabelSettings} from '../../../../services/emacs/shapes.ts'
import type {PastBlock} from './record.ts'

export const RESIDENT_NAME = 'Babel sessions'

export interface SessionLaunch extends Partial<Pick<BabelSettings, 'executable' | 'environment'>> {
  start: SessionStart
  env: Environment
  temporaryFolder: string
}

export interface SessionOpening {
  /** It also tells the session from all others. */
  recordFile: string
  conversation: string | null
  /** The command that starts its interpreter, as a person would know it. */
  interpreter: string
  launch: SessionLaunch
  maxSessions: number
  idleMinutes: number
}

export interface OpenSession {
  id: string
  isNew: boolean
  interpreter: string
}

export interface BlockToEvaluate {
  id: string
  evaluation: Evaluation
  block: PastBlock
}

/** It runs no block, so it is safe to repeat. */
export const OPEN_SESSION = defineOperation<SessionOpening, OpenSession>('babel/open')

/** It must never be repeated. To cancel it interrupts the block. */
export const EVALUATE = defineOperation<BlockToEvaluate, Evaluated>('babel/evaluate')

/** Ends the sessions of a conversation, or with null all. The result is how many there were. */
export const STOP_SESSIONS = defineOperation<{conversation: string | null}, number>('babel/stop')

export const failedEvaluation = (fault: string, facts: Partial<Evaluated> = {}): Evaluated => ({
  fault,
  value: 'nil',
  stdout: '',
  stderr: '',
  exitStatus: null,
  caveat: null,
  hasEnded: false,
  folder: null,
  ...facts,
})
