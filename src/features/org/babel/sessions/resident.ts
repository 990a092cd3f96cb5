// The sessions of all conversations, as a resident of the daemon. A call without a conversation has its own pool.
import {randomUUID} from 'node:crypto'
import {once} from 'node:events'
import {dirname} from 'node:path'
import {ToolError} from '../../../../base/errors.ts'
import {startTimeOf} from '../../../../base/process/liveness.ts'
import {handleOperation, type Resident} from '../../../../services/daemon/resident.ts'
import type {Evaluated} from '../../../../services/emacs/session-shapes.ts'
import {
  type BlockToEvaluate,
  EVALUATE,
  failedEvaluation,
  OPEN_SESSION,
  type OpenSession,
  RESIDENT_NAME,
  type SessionOpening,
  STOP_SESSIONS,
} from './protocol.ts'
import {lossOf, pruneRecords, readRecord, type SessionEnding, type SessionRecord, saveRecord} from './record.ts'
import {BabelSession} from './session.ts'

/** However short the idle time is, a session waits this long for the block for which it was opened. */
const TIME_FOR_BLOCK_MS = 30_000

interface KeptSession extends Pick<SessionOpening, 'recordFile' | 'interpreter' | 'idleMinutes'> {
  session: BabelSession
  record: SessionRecord
  usedAt: number
  endsAt: number
  /** The block that runs. */
  work?: Promise<Evaluated>
}

export class SessionPool implements Resident {
  readonly name = RESIDENT_NAME
  readonly #kept = new Set<KeptSession>()

  readonly handlers = [
    handleOperation(OPEN_SESSION, async (opening) => this.open(opening)),
    handleOperation(EVALUATE, (block, softDeadline) => this.evaluate(block, softDeadline)),
    handleOperation(STOP_SESSIONS, async ({conversation}) => {
      const stopped = [...this.#kept].filter(
        ({record}) => conversation === null || record.conversation === conversation,
      )
      for (const kept of stopped) this.#end(kept, 'stopped')
      return stopped.length
    }),
  ]

  processes(): number[] {
    return [...this.#kept].flatMap(({session}) => session.pid ?? [])
  }

  retireIdle(): void {
    for (const kept of this.#idle()) {
      if (!kept.session.isAlive) this.#end(kept, 'exited')
      else if (Date.now() >= kept.endsAt) this.#end(kept, 'idle')
    }
  }

  isEmpty(): boolean {
    return this.#kept.size === 0
  }

  end(): void {
    for (const kept of this.#kept) this.#end(kept, 'daemon')
  }

  open(opening: SessionOpening): OpenSession {
    this.retireIdle()
    const running = [...this.#kept].find(({recordFile}) => recordFile === opening.recordFile)
    const kept = running ?? this.#start(opening)
    kept.idleMinutes = opening.idleMinutes
    kept.usedAt = Date.now()
    kept.endsAt = Date.now() + Math.max(TIME_FOR_BLOCK_MS, kept.idleMinutes * 60_000)
    return {id: kept.record.id, isNew: !running, interpreter: kept.interpreter}
  }

  async evaluate(block: BlockToEvaluate, softDeadline: AbortSignal): Promise<Evaluated> {
    const kept = [...this.#kept].find(({record}) => record.id === block.id)
    while (kept?.work && !softDeadline.aborted) await Promise.race([kept.work, once(softDeadline, 'abort')])
    if (!kept || !this.#kept.has(kept)) return failedEvaluation('It did not run, as its session had just ended')
    if (softDeadline.aborted) {
      const cause = kept.work ? ', as another call was using its session' : ''
      return failedEvaluation(`It did not start before the deadline${cause}`)
    }
    kept.work = this.#run(kept, block, softDeadline)
    return kept.work
  }

  async #run(kept: KeptSession, {evaluation, block}: BlockToEvaluate, softDeadline: AbortSignal): Promise<Evaluated> {
    const outcome = await kept.session.evaluate(evaluation, softDeadline)
    kept.work = undefined
    kept.usedAt = Date.now()
    kept.endsAt = Date.now() + kept.idleMinutes * 60_000
    if (outcome.hasEnded) this.#end(kept, softDeadline.aborted ? 'deadline' : 'exited')
    else this.#update(kept, {blocks: [...kept.record.blocks, {...block, hasFailed: outcome.fault !== null}]})
    return outcome
  }

  #start({recordFile, conversation, interpreter, launch, maxSessions, idleMinutes}: SessionOpening): KeptSession {
    this.#makeRoom(maxSessions)
    const former = readRecord(recordFile)
    const record: SessionRecord = {
      id: randomUUID(),
      conversation,
      keeper: {pid: process.pid, startTime: startTimeOf(process.pid)},
      blocks: [],
      earlier: former ? lossOf(former) : null,
      ending: null,
    }
    pruneRecords(dirname(recordFile))
    saveRecord(recordFile, record)
    const kept = {session: new BabelSession(launch), record, recordFile, interpreter, idleMinutes, usedAt: 0, endsAt: 0}
    this.#kept.add(kept)
    return kept
  }

  #makeRoom(maxSessions: number): void {
    while (this.#kept.size >= maxSessions) {
      const [oldest] = this.#idle().sort((one, other) => one.usedAt - other.usedAt)
      if (!oldest) {
        const message = `All ${this.#kept.size} sessions that babel.max_sessions allows are at work`
        throw new ToolError('not_ready', message, 'Repeat the call later.')
      }
      this.#end(oldest, 'crowded')
    }
  }

  #idle(): KeptSession[] {
    return [...this.#kept].filter(({work}) => !work)
  }

  #end(kept: KeptSession, ending: SessionEnding): void {
    if (!this.#kept.delete(kept)) return
    kept.session.end('Its session was ended while it ran')
    this.#update(kept, {ending: kept.session.pid === undefined ? 'unused' : ending})
  }

  #update(kept: KeptSession, fields: Partial<SessionRecord>): void {
    kept.record = {...kept.record, ...fields}
    try {
      // After an upgrade, the record may be that of a new daemon's session.
      if (readRecord(kept.recordFile)?.id === kept.record.id) saveRecord(kept.recordFile, kept.record)
    } catch {
      // A full disk must not hide what a block has done, or end the daemon. The next update saves all of it.
    }
  }
}
