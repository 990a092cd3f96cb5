// What has been undone or reverted is left out of a rewind. To play it backwards too would take out the same edit if the
// user has since made it themselves, and would stumble over whatever else they have done to that file.
import type {StoredChange} from './journal.ts'
import {PathSet} from './path-set.ts'
import {
  type BufferStep,
  isIncidental,
  isRelocation,
  isRewrite,
  pathsOf,
  pathsOverlap,
  type RelocationStep,
  routeOf,
  type Step,
} from './steps.ts'

/**
 * The changes, latest first, without the steps that no longer count. `reverts` have each taken back all that was done to
 * a text, or all of a move. What was written on a path that has been moved stays, as the move depends on it.
 */
export function withoutUndoneSteps(
  changes: StoredChange[],
  standing: Set<StoredChange>,
  reverts: Set<StoredChange>,
): StoredChange[] {
  const steps = changes.flatMap(({entry}) => entry.steps.toReversed())
  const dropped = new Set<Step | BufferStep>(
    [...reverts]
      .flatMap(({entry}) => entry.steps.filter(isRelocation))
      .flatMap((step) => findRoundTrip(step, steps.slice(steps.indexOf(step) + 1))),
  )
  const relocated = new PathSet(steps.filter((step) => isRelocation(step) && !dropped.has(step)).flatMap(pathsOf))
  // A link or a folder may have taken the place of a file, and then depends on its removal.
  const reused = new Set(
    steps.filter(({action}) => ['mkdir', 'rmdir', 'link', 'unlink'].includes(action)).map(({path}) => path),
  )

  // A file that was removed and made again may have another mode, which a revert of its text leaves as it is.
  const made = [...standing].filter((change) => !reverts.has(change)).flatMap(({entry}) => entry.steps)
  const removed = new Set(made.flatMap((step) => (step.action === 'write' && step.after === null ? step.path : [])))
  for (const step of made)
    if (step.action === 'write' && step.before === null && removed.has(step.path)) reused.add(step.path)

  const reverted = {texts: new Set<string>(), modes: new Set<string>()}
  for (const change of changes) {
    const {steps, buffers = []} = change.entry
    for (const step of [...steps, ...buffers]) {
      const isMode = 'oldMode' in step
      if (!isMode && !('before' in step)) continue
      const place = 'action' in step ? step.path : (step.path ?? step.name)
      if (reverts.has(change)) {
        if (!isMode) reverted.texts.add(place)
        if ('action' in step && !isRewrite(step)) reverted.modes.add(place)
      }
      const isTakenBack = !standing.has(change) || reverted[isMode ? 'modes' : 'texts'].has(place)
      const isNeeded = relocated.overlaps(place) || reused.has(place)
      if (isTakenBack && !isNeeded) dropped.add(step)
    }
  }

  const isKept = (step: Step | BufferStep): boolean => !dropped.has(step)
  return changes.map(({entry, ...change}) => ({
    ...change,
    entry: {...entry, steps: entry.steps.filter(isKept), buffers: entry.buffers?.filter(isKept)},
  }))
}

/** A step that has brought something back, with those that took it away. None if another step had to do with it meanwhile. */
function findRoundTrip(back: RelocationStep, earlier: Step[]): Step[] {
  const [start, home] = routeOf(back)
  const trip: Step[] = [back]
  let place = start
  for (const step of earlier) {
    if (isRelocation(step) && routeOf(step)[1] === place) {
      trip.push(step)
      place = routeOf(step)[0]
      if (place === home) return trip
    } else if (!isIncidental(step) && pathsOverlap(pathsOf(step), [place, home])) break
  }
  return []
}
