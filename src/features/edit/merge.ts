import {differences} from '../../services/text/differences.ts'
import {type Splice, splicesBetween} from '../../services/text/splices.ts'

/**
 * Carries the changes from `base` to `ours` over to `theirs`, which the user has made of `base` meanwhile. Where the
 * two touch the same text, theirs stands and ours is dropped.
 */
export function rebase(base: string, ours: string, theirs: string): {splices: Splice[]; dropped: number} {
  const typed = [...splicesBetween(base, theirs)]
  const splices: Splice[] = []
  let dropped = 0
  for (const change of differences(base, ours)) {
    const own = {start: change.oldStart, end: change.oldEnd}
    if (typed.some(({start, end}) => start < own.end && own.start < end)) {
      dropped++
      continue
    }
    const earlier = typed.filter(({start, end}) => end <= own.start && (start < own.start || own.end > own.start))
    const shift = earlier.reduce((sum, {start, end, text}) => sum + text.length - (end - start), 0)
    for (const {start, end, text} of splicesBetween(
      base.slice(own.start, own.end),
      ours.slice(change.newStart, change.newEnd),
    ))
      splices.push({start: own.start + shift + start, end: own.start + shift + end, text})
  }
  return {splices, dropped}
}
