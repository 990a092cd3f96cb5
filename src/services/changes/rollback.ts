// Takes back a change that has failed or was killed, and then looks at what is really there: that is the `Rollback`.
import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {systemCode, ToolError, toToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {inline, listSome} from '../../base/wording.ts'
import * as journal from './journal.ts'
import {type BufferStep, endsOf, pathsOverlap, type Step} from './steps.ts'
import {changeOf, changeOfText} from './summaries.ts'
import {discardDrafts, isAsBefore, scratchPathsOf, takeBack} from './take-back.ts'

/** Space can be freed, so these are tried again. Any other obstacle must not block every later change. */
const PASSING_OBSTACLES = ['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO']

export interface Rollback {
  /** The steps that could not be taken back, in their order. */
  standing: {step: Step; reason: string}[]
  /** Scratch files that could not be removed. */
  leftBehind: string[]
  /** Why the next call should try again, if it should. */
  obstacle: ToolError | undefined
}

/** `begun` has the steps that may have taken effect. Whatever is at the paths of the others is not this change's doing. */
export function rollBack(change: journal.StoredChange, begun: Set<Step>, env: Environment): Rollback {
  const rollback: Rollback = {standing: [], leftBehind: [], obstacle: undefined}
  for (const step of change.entry.steps.toReversed()) {
    const isBuiltOn = ({step: later}: {step: Step}) => later.isDependent && pathsOverlap(endsOf(later), endsOf(step))
    if (begun.has(step) && rollback.standing.some(isBuiltOn)) {
      rollback.standing.unshift({step, reason: 'a later step that stands builds on it'})
      continue
    }
    let reason = 'another program has changed it since'
    try {
      if (begun.has(step)) takeBack(change, step, env)
      else discardDrafts(change, step)
      // Once the steps before it are taken back too, its paths would mislead a second rollback.
      if (step.isDependent && (!begun.has(step) || isAsBefore(step))) journal.unmarkAsBegun(change, step)
    } catch (cause) {
      const error = toToolError(cause)
      reason = error.message
      if (PASSING_OBSTACLES.includes(systemCode(cause) ?? String(error.details.system_code))) rollback.obstacle = error
    }
    if (begun.has(step) && !isKnownAsBefore(step)) rollback.standing.unshift({step, reason})
    rollback.leftBehind.push(...scratchPathsOf(change, step).filter((path) => existsSync(path)))
  }
  return rollback
}

function isKnownAsBefore(step: Step): boolean {
  try {
    return isAsBefore(step)
  } catch {
    return false
  }
}

export const describeStanding = ({standing}: Rollback): string[] =>
  standing.map(({step, reason}) => `${inline(step.path)} (${reason})`)

export const describeLeftBehind = ({leftBehind}: Rollback): string =>
  `These scratch files could not be removed: ${listSome(leftBehind.map(inline))}`

/** Closes the journal on a change that has failed, and words the failure. `buffers` are those that Emacs has changed. */
export function settleFailure(
  {code, message, hint, details}: ToolError,
  change: journal.StoredChange,
  rollback: Rollback,
  buffers: BufferStep[],
): ToolError {
  const {standing, leftBehind, obstacle} = rollback
  const scratchNote = leftBehind.length > 0 ? `. ${describeLeftBehind(rollback)}` : ''
  if (standing.length + buffers.length === 0) {
    if (!obstacle) dropIfPossible(change)
    const found = {rollback: 'complete', standing: [], left_behind: leftBehind}
    return new ToolError(code, `Nothing was changed: ${message}${scratchNote}`, hint, {...details, ...found})
  }

  const steps = standing.map(({step}) => step)
  const journalled = obstacle ? undefined : journalWhatStands(change, steps, buffers)
  const {folder} = journalled ?? change
  const formerContentOf = (step: Step | BufferStep): string | null =>
    'before' in step && step.before !== null ? join(folder, step.before) : null
  const names = [...describeStanding(rollback), ...buffers.map(({name}) => `the buffer ${inline(name)}`)]
  const outlook = journalled
    ? `That is change ${change.entry.id}, which undo_change takes back unless its files have changed since.`
    : 'The next call tries again to restore the files.'
  const keptNote = [...steps, ...buffers].some(formerContentOf) ? ` Former content is kept in ${inline(folder)}.` : ''
  return new ToolError(
    code,
    `The change stopped halfway: ${message}. All of it was taken back except for ${listSome(names)}${scratchNote}`,
    `Tell the user, and look at what stands before you repeat any of the call. ${outlook}${keptNote}`,
    {
      ...details,
      rollback: journalled ? 'partial' : 'pending',
      change_id: journalled ? change.entry.id : null,
      standing: [
        ...standing.map(({step, reason}) => ({
          path: step.path,
          change: changeOf(step),
          reason,
          former_content: formerContentOf(step),
        })),
        ...buffers.map((step) => ({
          buffer: step.name,
          path: step.path,
          change: changeOfText(step),
          reason: 'Emacs had made its part already',
          former_content: formerContentOf(step),
        })),
      ],
      left_behind: leftBehind,
    },
  )
}

function dropIfPossible({folder}: journal.StoredChange): void {
  try {
    journal.drop(folder)
  } catch {
    // The files are as they were, and the next call drops it.
  }
}

/** Undefined if the journal cannot be written, which leaves the change pending. */
function journalWhatStands(
  {entry, folder}: journal.StoredChange,
  steps: Step[],
  buffers: BufferStep[],
): journal.StoredChange | undefined {
  // Half of an undo has not undone its change.
  const part = {
    ...entry,
    summary: `stopped halfway, so only in part: ${entry.summary}`,
    undoes: null,
    alsoUndoes: undefined,
    steps,
    buffers,
  }
  try {
    journal.writeEntry({entry: part, folder})
    return {entry: part, folder: journal.commit({entry: part, folder})}
  } catch {
    return undefined
  }
}
