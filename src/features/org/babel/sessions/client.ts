// A call's side of the sessions.
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import type {Deadline} from '../../../../base/deadline.ts'
import {toToolError} from '../../../../base/errors.ts'
import {scratchFolder} from '../../../../base/scratch.ts'
import type {Surroundings} from '../../../../base/surroundings.ts'
import type {Config} from '../../../../services/config/config.ts'
import type {DaemonContext} from '../../../../services/daemon/client.ts'
import type {Evaluated, Evaluation} from '../../../../services/emacs/session-shapes.ts'
import type {SessionName} from '../../../../services/emacs/shapes.ts'
import {
  type BlockToEvaluate,
  EVALUATE,
  failedEvaluation,
  OPEN_SESSION,
  type OpenSession,
  type SessionLaunch,
  type SessionOpening,
} from './protocol.ts'
import {type PastBlock, readRecord, recordName, recordsFolder, type SessionRecord} from './record.ts'

const DEFAULT_MAX_SESSIONS = 8
const DEFAULT_IDLE_MINUTES = 60
const MAX_OVERTIME_MS = 5000

type ConversationContext = Pick<Surroundings, 'conversation' | 'folders'>

export type SessionContext = DaemonContext & ConversationContext & Pick<Deadline, 'waitForUser'> & {config: Config}

type EmacsToLaunch = Pick<SessionLaunch, 'executable' | 'environment'> & Omit<SessionLaunch['start'], 'kind'>

/** What one run has done with a session. */
export interface SessionUse extends SessionName {
  recordFile: string
  /** The run has started it, or started it anew. */
  isNew: boolean
  hasFailure: boolean
  folder: string | null
  /** What it runs, if a block has asked for something else. */
  otherInterpreter?: string
}

interface Keeper {
  recordsFolder: string
  open(opening: SessionOpening): Promise<OpenSession>
  evaluate(block: BlockToEvaluate): Promise<Evaluated>
}

/** What the earlier calls of this conversation have left. */
export const findRecord = (
  session: SessionName,
  {conversation, folders}: ConversationContext,
): SessionRecord | undefined =>
  conversation === null
    ? undefined
    : readRecord(join(recordsFolder(folders), recordName(session, conversation, folders)))

export class SessionsOfRun {
  readonly #uses = new Map<string, SessionUse>()
  #keeper: Keeper | undefined

  constructor(
    private readonly emacs: EmacsToLaunch,
    private readonly context: SessionContext,
  ) {}

  get uses(): SessionUse[] {
    return [...this.#uses.values()]
  }

  /** Whatever goes wrong is a fault of the block, since other blocks may have run already. */
  async evaluate(evaluation: Evaluation, block: PastBlock): Promise<Evaluated> {
    try {
      this.#keeper ??= await (this.context.conversation === null ? keepInCall : keepInDaemon)(this.context)
      const opening = this.#openingFor(evaluation, this.#keeper)
      const {recordFile} = opening
      const before = this.#uses.get(recordFile)
      // With its variables gone, a block may do harm, or at best fail.
      if (before && readRecord(recordFile)?.ending)
        return failedEvaluation('Its session has ended during this run', {isSkipped: true})
      const {id, isNew, interpreter} = await this.#keeper.open(opening)
      const outcome = await this.#withTimeToStop(this.#keeper.evaluate({id, evaluation, block}))
      this.#uses.set(recordFile, {
        kind: evaluation.kind,
        name: evaluation.name,
        recordFile,
        isNew: isNew || Boolean(before?.isNew),
        hasFailure: Boolean(outcome.fault || before?.hasFailure),
        folder: outcome.folder,
        otherInterpreter: interpreter === opening.interpreter ? before?.otherInterpreter : interpreter,
      })
      return outcome
    } catch (error) {
      this.context.signal.throwIfAborted()
      return failedEvaluation(`Its session could not be reached: ${toToolError(error).message}`)
    }
  }

  /** However short the deadline is, the answer must say how an interrupt has ended. So the clock stops for that. */
  async #withTimeToStop(outcome: Promise<Evaluated>): Promise<Evaluated> {
    const {softDeadline, waitForUser: withClockStopped} = this.context
    const stopClock = (): void => {
      const settled = outcome.catch(() => {})
      void withClockStopped(Promise.race([settled, sleep(MAX_OVERTIME_MS, undefined, {ref: false})]))
    }
    softDeadline.addEventListener('abort', stopClock)
    try {
      return await outcome
    } finally {
      softDeadline.removeEventListener('abort', stopClock)
    }
  }

  #openingFor(evaluation: Evaluation, keeper: Keeper): SessionOpening {
    const {conversation, config, env, folders} = this.context
    const {executable, environment, ...paths} = this.emacs
    const {kind, command, program} = evaluation
    return {
      recordFile: join(keeper.recordsFolder, recordName(evaluation, conversation, folders)),
      conversation,
      interpreter: program ? command.replace(/\S+/, () => program) : command,
      launch: {start: {kind, ...paths}, executable, environment, env, temporaryFolder: folders.temporary},
      maxSessions: config.babel?.max_sessions ?? DEFAULT_MAX_SESSIONS,
      idleMinutes:
        conversation === null ? Number.POSITIVE_INFINITY : (config.babel?.idle_minutes ?? DEFAULT_IDLE_MINUTES),
    }
  }
}

async function keepInDaemon(context: SessionContext): Promise<Keeper> {
  const {callDaemon, callDaemonIfRunning} = await import('../../../../services/daemon/client.ts')
  return {
    recordsFolder: recordsFolder(context.folders),
    open: (opening) => callDaemon(OPEN_SESSION, opening, context),
    // `callDaemon` would send the block again if the daemon died.
    evaluate: async (block) =>
      (await callDaemonIfRunning(EVALUATE, block, context)) ??
      failedEvaluation('The daemon ended, and its session with it, so the block may have run in part', {
        hasEnded: true,
      }),
  }
}

/** Without a conversation, no later call could claim a session. */
async function keepInCall(context: SessionContext): Promise<Keeper> {
  const {SessionPool} = await import('./resident.ts')
  const sessions = new SessionPool()
  context.signal.addEventListener('abort', () => sessions.end())
  return {
    recordsFolder: scratchFolder(context),
    open: async (opening) => sessions.open(opening),
    evaluate: (block) => sessions.evaluate(block, context.softDeadline),
  }
}
