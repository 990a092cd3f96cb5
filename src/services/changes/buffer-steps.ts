import type {Bridge} from '../emacs/bridge.ts'
import {type Splice, splicesBetween} from '../text/splices.ts'
import type {ChangeSet} from './change-set.ts'

/** Emacs makes all of the changes to buffers, or none. It refuses one whose buffer has other text by now. */
export async function changeBuffers(bridge: Bridge, changes: ChangeSet, {onlyCheck = false} = {}): Promise<void> {
  if (changes.buffers.length === 0) return
  const withSplices = changes.buffers.map((step) => {
    const before = changes.textOf(step.before)
    return {...step, splices: [...countInCharacters(before, splicesBetween(before, changes.textOf(step.after)))]}
  })
  await bridge.callEmacs('change-buffers', {changes: withSplices, onlyCheck})
}

/** Turns offsets in UTF-16 units into those of Emacs, which counts a surrogate pair as one character. */
function* countInCharacters(text: string, splices: Iterable<Splice>): Generator<Splice> {
  let unit = 0
  let character = 0
  const advanceTo = (target: number): number => {
    const pairCount = text.slice(unit, target).match(/[\udc00-\udfff]/g)?.length ?? 0
    character += target - unit - pairCount
    unit = target
    return character
  }
  for (const {start, end, text: inserted} of splices)
    yield {start: advanceTo(start), end: advanceTo(end), text: inserted}
}
