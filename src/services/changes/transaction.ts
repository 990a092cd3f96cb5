// A change is made whole or not at all. The caller of these functions holds the lock.
import {existsSync} from 'node:fs'
import {systemCode, ToolError, toToolError} from '../../base/errors.ts'
import {tryLock} from '../../base/process/lock.ts'
import {inline} from '../../base/wording.ts'
import {changeBuffers} from './buffer-steps.ts'
import type {ChangeSet} from './change-set.ts'
import type {ChangeContext} from './context.ts'
import * as journal from './journal.ts'
import {prepare, takeBack} from './operations.ts'

/** Carries out and journals the changes, and returns their id. After a failure, all is as it was. */
export async function transact(
  changes: ChangeSet,
  about: Pick<journal.JournalEntry, 'tool' | 'summary' | 'conversation' | 'undoes'>,
  diff: string,
  context: Pick<ChangeContext, 'bridge' | 'env' | 'folders' | 'warn'>,
): Promise<string> {
  const {bridge, env, folders, warn} = context
  const {steps, buffers} = changes
  const contentOf = (digest: string): Buffer => changes.content(digest).bytes
  const former = [...steps, ...buffers].flatMap((step) => ('before' in step && step.before ? step.before : []))
  const entry = {
    version: journal.JOURNAL_VERSION,
    id: journal.nextId(folders),
    time: new Date().toISOString(),
    ...about,
    steps,
    buffers,
  }
  try {
    const change = journal.begin(folders, entry, new Map(former.map((digest) => [digest, contentOf(digest)])), diff)
    for (const finish of steps.map((step) => prepare(change, step, contentOf, env))) finish()
    // Last, as files can be rolled back without anybody's help.
    await changeBuffers(bridge, changes)
    journal.commit(change)
  } catch (error) {
    throw afterRollback(toToolError(error), context)
  }
  try {
    journal.prune(folders)
  } catch (error) {
    warn(`Old changes could not be pruned from the journal: ${toToolError(error).message}`)
  }
  return entry.id
}

function afterRollback(
  {code, message, hint, details}: ToolError,
  context: Pick<ChangeContext, 'env' | 'folders' | 'warn'>,
): ToolError {
  try {
    rollBack(context, {expectsOtherWriters: code === 'conflict'})
    return new ToolError(code, `Nothing was changed: ${message}`, hint, details)
  } catch {
    return new ToolError(
      code,
      `The change stopped halfway: ${message}`,
      'Tell the user. The next call restores the files.',
      details,
    )
  }
}

/** Rolls back the change of a process that died, if there is one. */
export function recover(context: Pick<ChangeContext, 'env' | 'folders' | 'warn'>): void {
  const {warn} = context
  const entry = rollBack(context)
  if (entry) warn(`An interrupted call of ${entry.tool} was rolled back.`)
  for (const {name} of entry?.buffers ?? []) warn(`The buffer ${inline(name)} may have kept its part of that change.`)
}

/** For a read, which neither waits for a change that is still running nor fails over one that cannot be restored. */
export function recoverIfIdle(context: Pick<ChangeContext, 'env' | 'folders' | 'warn'>): void {
  const {folders, warn} = context
  let release: (() => void) | undefined
  try {
    release = tryLock(folders.changeLock)
    if (release) recover(context)
  } catch (error) {
    warn(`An interrupted change is not rolled back yet, so files may be half changed: ${toToolError(error).message}`)
  } finally {
    release?.()
  }
}

/** After a conflict, files that others have changed are expected, and nothing is kept for them. */
function rollBack(
  {env, folders, warn}: Pick<ChangeContext, 'env' | 'folders' | 'warn'>,
  {expectsOtherWriters = false} = {},
): journal.JournalEntry | undefined {
  if (!existsSync(folders.pendingChange)) return undefined
  const change = journal.readChange(folders.pendingChange)
  if (change && change.entry.version !== journal.JOURNAL_VERSION) {
    throw new ToolError(
      'failed',
      'A later release of gtools was interrupted in a change',
      'Make any call with that release.',
    )
  }
  const leftAlone = change?.entry.steps.toReversed().filter((step) => {
    try {
      return !takeBack(change, step, env)
    } catch (error) {
      // Space can be freed, so that is tried again. Any other obstacle must not block every later change.
      if (['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO'].includes(systemCode(error) ?? '')) throw error
      return true
    }
  })
  if (change && leftAlone?.length && !expectsOtherWriters) {
    const paths = leftAlone.map(({path}) => inline(path)).join(', ')
    warn(`Not restored, having changed since: ${paths}. Former content is kept in ${journal.setAside(change)}.`)
  } else journal.drop(folders.pendingChange)
  return change?.entry
}
