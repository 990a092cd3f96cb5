// All or nothing. The caller holds the lock.
import {existsSync} from 'node:fs'
import {systemCode, ToolError, toToolError} from '../errors.ts'
import {pendingFolder} from '../settings/folders.ts'
import type {Context} from '../tool.ts'
import {inline} from '../wording.ts'
import {changeBuffers} from './buffer-steps.ts'
import type {ChangeSet} from './change-set.ts'
import * as journal from './journal.ts'
import {tryLock} from './lock.ts'
import {prepare, takeBack} from './operations.ts'

type Warn = (message: string) => void

/** Carries out and journals the changes, and returns their id. After a failure, all is as it was. */
export async function transact(
  changes: ChangeSet,
  about: Pick<journal.JournalEntry, 'tool' | 'summary' | 'conversation' | 'undoes'>,
  diff: string,
  {emacs, warn}: Context,
): Promise<string> {
  const {steps, buffers} = changes
  const contentOf = (digest: string): Buffer => changes.content(digest).bytes
  const former = [...steps, ...buffers].flatMap((step) => ('before' in step && step.before) || [])
  const entry = {
    version: journal.JOURNAL_VERSION,
    id: journal.nextId(),
    time: new Date().toISOString(),
    ...about,
    steps,
    buffers,
  }
  try {
    const change = journal.begin(entry, new Map(former.map((digest) => [digest, contentOf(digest)])), diff)
    for (const finish of steps.map((step) => prepare(change, step, contentOf))) finish()
    // Last, as files can be rolled back without anybody's help.
    await changeBuffers(emacs, changes)
    journal.commit(change)
  } catch (error) {
    throw afterRollback(toToolError(error), warn)
  }
  try {
    journal.prune()
  } catch (error) {
    warn(`Old changes could not be pruned from the journal: ${toToolError(error).message}`)
  }
  return entry.id
}

function afterRollback({code, message, hint, details}: ToolError, warn: Warn): ToolError {
  try {
    rollBack(code === 'conflict' ? undefined : warn)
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
export function recover(warn: Warn): void {
  const entry = rollBack(warn)
  if (entry) warn(`An interrupted call of ${entry.tool} was rolled back.`)
  for (const {name} of entry?.buffers ?? []) warn(`The buffer ${inline(name)} may have kept its part of that change.`)
}

/** For a read, which neither waits for a change that is still running nor fails over one that cannot be restored. */
export function recoverIfIdle(warn: Warn): void {
  let release: (() => void) | undefined
  try {
    release = tryLock()
    if (release) recover(warn)
  } catch (error) {
    warn(`An interrupted change is not rolled back yet, so files may be half changed: ${toToolError(error).message}`)
  } finally {
    release?.()
  }
}

/** Without `warn`, files that others have changed are expected, and nothing is kept for them. */
function rollBack(warn: Warn | undefined): journal.JournalEntry | undefined {
  if (!existsSync(pendingFolder())) return undefined
  const change = journal.readChange(pendingFolder())
  if (change && change.entry.version !== journal.JOURNAL_VERSION) {
    throw new ToolError(
      'failed',
      'A later release of gtools was interrupted in a change',
      'Make any call with that release.',
    )
  }
  const leftAlone = change?.entry.steps.toReversed().filter((step) => {
    try {
      return !takeBack(change, step)
    } catch (error) {
      // Space can be freed, so that is tried again. Any other obstacle must not block every later change.
      if (['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO'].includes(systemCode(error) ?? '')) throw error
      return true
    }
  })
  if (change && leftAlone?.length && warn) {
    const paths = leftAlone.map(({path}) => inline(path)).join(', ')
    warn(`Not restored, having changed since: ${paths}. Former content is kept in ${journal.setAside(change)}.`)
  } else journal.drop(pendingFolder())
  return change?.entry
}
