// A change is made whole or not at all, or else the error says what stands. The caller of `transact` holds the lock.
import {existsSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {setImmediate as nextTurn} from 'node:timers/promises'
import {checkDeadline} from '../../base/deadline.ts'
import {diskError, ToolError, toToolError} from '../../base/errors.ts'
import {lock, type Release, tryLock} from '../../base/process/lock.ts'
import {explainStateError, inStateFolder} from '../../base/state-folder.ts'
import {inline, listSome} from '../../base/wording.ts'
import {changeBuffers} from './buffer-steps.ts'
import type {ChangeSet} from './change-set.ts'
import type {ChangeContext} from './context.ts'
import {syncFolder} from './disk.ts'
import {JOURNAL_VERSION, type JournalEntry} from './entry.ts'
import type {GitChange} from './git-steps.ts'
import * as journal from './journal.ts'
import {type PreparedStep, prepare, prepareInTurn} from './operations.ts'
import {describeLeftBehind, describeStanding, rollBack, settleFailure} from './rollback.ts'
import {type BufferStep, isRelocation, routeOf, type Step} from './steps.ts'

type RecoveryContext = Pick<ChangeContext, 'env' | 'folders' | 'warn'>

/** Runs the work while no other change is made, once any change that was interrupted has been rolled back. */
export async function withChangesLocked<Result>(
  context: RecoveryContext & Pick<ChangeContext, 'softDeadline'>,
  work: () => Promise<Result>,
): Promise<Result> {
  const release = await lockChanges(context)
  try {
    recover(context)
    return await work()
  } finally {
    release()
  }
}

/** It gives up at the soft deadline, while there is still time to say who holds the lock. */
export async function lockChanges({
  folders,
  softDeadline,
}: Pick<ChangeContext, 'folders' | 'softDeadline'>): Promise<Release> {
  try {
    return await lock(folders.changeLock, softDeadline)
  } catch (error) {
    throw explainStateError(error, folders.state)
  }
}

/** Carries out and journals the changes, and returns their id. The deadline holds until all steps are prepared. */
export async function transact(
  {changes, git}: {changes: ChangeSet; git?: GitChange},
  about: Pick<JournalEntry, 'tool' | 'summary' | 'conversation' | 'undoes' | 'alsoUndoes' | 'isWholeRevert'>,
  diff: string,
  context: RecoveryContext & Pick<ChangeContext, 'bridge' | 'commit' | 'signal'>,
): Promise<string> {
  const {bridge, env, folders, signal, warn} = context
  const {steps, buffers} = changes
  const id = journal.nextId(folders)
  const entry = {
    version: JOURNAL_VERSION,
    id,
    time: new Date().toISOString(),
    ...about,
    steps,
    buffers,
    git: git?.steps,
  }
  const change = {entry, folder: folders.pendingChange}

  const begun = new Set<Step>()
  let changedBuffers: BufferStep[] = []
  let revertGit: (() => Promise<void>) | undefined
  let failure: ToolError | undefined
  const fail = (cause: unknown): ToolError => {
    failure ??= settleFailure(toToolError(cause), change, rollBack(change, begun, env), changedBuffers)
    return failure
  }
  // A call that is stopped is answered at once, and its process ends. So the rollback cannot wait for the `catch`.
  const preparation = new AbortController()
  const failAtOnce = (): void => {
    preparation.abort(signal.reason)
    warn(`${fail(signal.reason).message}.`)
  }

  signal.throwIfAborted()
  signal.addEventListener('abort', failAtOnce)
  try {
    const content = {former: changes.contentsOn('before'), results: changes.contentsOn('after')}
    await journal.begin(change, content, diff, signal)
    const means = {env, signal: preparation.signal}
    const preparedSteps = new Map<Step, PreparedStep>()
    for (const step of steps.filter(({isDependent}) => !isDependent)) {
      await checkDeadline(signal)
      preparedSteps.set(step, await onDiskOf(step, () => prepare(change, step, changes, means)))
      if (step.action === 'mkdir') begun.add(step)
    }
    // A deadline or a signal gets its last turn here.
    await nextTurn()
    context.commit()
    const writtenFolders = new Set<string>()
    for (const step of steps) {
      if (step.isDependent) syncAndClear(writtenFolders)
      await onDiskOf(step, async () => {
        const prepared = preparedSteps.get(step) ?? (await prepareInTurn(change, step, changes, means))
        prepared.check?.()
        begun.add(step)
        return prepared.finish()
      })
      if (step.action === 'write') writtenFolders.add(dirname(step.path))
    }
    syncAndClear(writtenFolders)
    revertGit = await git?.apply()
    // Last, as files can be rolled back without anybody's help.
    await changeBuffers(bridge, changes)
    changedBuffers = buffers
    journal.commit(change)
  } catch (error) {
    await revertGit?.().catch((cause) => warn(`The repository was not put back: ${toToolError(cause).message}`))
    throw fail(error)
  } finally {
    signal.removeEventListener('abort', failAtOnce)
  }
  pruneJournal(context)
  return id
}

/** One sync of a folder does for all the files that were put in it. It is due before anything builds on them. */
function syncAndClear(folders: Set<string>): void {
  for (const folder of folders) syncFolder(folder)
  folders.clear()
}

/** Journals what git or Org has done by itself, and returns its id. The caller holds the lock. */
export async function recordMadeChange(
  changes: ChangeSet,
  about: Pick<JournalEntry, 'tool' | 'summary' | 'conversation' | 'git'>,
  diff: string,
  context: Pick<ChangeContext, 'folders' | 'signal' | 'warn'>,
): Promise<string> {
  const {folders, signal} = context
  const id = journal.nextId(folders)
  const time = new Date().toISOString()
  const {steps, buffers} = changes
  const entry = {version: JOURNAL_VERSION, id, time, ...about, undoes: null, steps, buffers}
  // It is never the pending change, whose files would be rolled back after a crash.
  const change = {entry, folder: join(folders.journal, 'recording')}
  journal.drop(change.folder)
  const content = {former: changes.contentsOn('before'), results: changes.contentsOn('after')}
  await journal.begin(change, content, diff, signal)
  journal.commit(change)
  pruneJournal(context)
  return id
}

function pruneJournal({folders, warn}: Pick<ChangeContext, 'folders' | 'warn'>): void {
  try {
    journal.prune(folders)
  } catch (error) {
    warn(`Old changes could not be pruned from the journal: ${toToolError(error).message}`)
  }
}

/** A write to an open file fails without a path, and any other would name a scratch file. */
async function onDiskOf<Result>(step: Step, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    throw diskError(error, isRelocation(step) ? routeOf(step)[1] : step.path) ?? error
  }
}

/** Rolls back the change of a process that died, if there is one. The caller holds the lock. */
function recover({env, folders, warn}: RecoveryContext): void {
  if (!existsSync(folders.pendingChange)) return
  const change = journal.readChange(folders.pendingChange)
  if ('entry' in change) {
    const {tool, steps, buffers = [], git} = change.entry
    const rollback = rollBack(change, new Set(steps.filter((step) => journal.mayHaveBegun(change, step))), env)
    if (rollback.obstacle) throw rollback.obstacle
    if (rollback.standing.length > 0) {
      const kept = journal.setAside(folders)
      warn(`Not restored: ${listSome(describeStanding(rollback))}. Former content is kept in ${kept}.`)
    } else journal.drop(change.folder)
    warn(`An interrupted call of ${tool} was rolled back.`)
    if (rollback.leftBehind.length > 0) warn(`${describeLeftBehind(rollback)}.`)
    for (const {name} of buffers) warn(`The buffer ${inline(name)} may have kept its part of that change.`)
    if (git) warn('The repository may have kept its part of that change. git_status shows where it stands.')
  } else if (change.fault === 'later') {
    const message = 'A later release of gtools was interrupted in a change'
    throw new ToolError('failed', message, 'Make any call with that release.')
  } else if (change.fault === 'damaged') {
    const doubt = 'The record of an interrupted change is damaged, so its files may be half changed.'
    warn(`${doubt} It is set aside, with any former content, as ${journal.setAside(folders)}.`)
  } else {
    // No file is touched before the entry is written.
    journal.drop(change.folder)
  }
}

/** For a read, which neither waits for a change that is still running nor fails over one that cannot be restored. */
export function recoverIfIdle(context: RecoveryContext): void {
  const {folders, warn} = context
  let release: Release | undefined
  try {
    release = inStateFolder(folders.state, () => tryLock(folders.changeLock))
    if (release) recover(context)
  } catch (error) {
    warn(`An interrupted change is not rolled back yet, so files may be half changed: ${toToolError(error).message}`)
  } finally {
    release?.()
  }
}
