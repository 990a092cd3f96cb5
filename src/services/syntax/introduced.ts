// The faults that a change adds to a text. A grammar stumbles over some valid code, and a broken file is mended in steps,
// so a fault that was there before does not count, even where the change has moved it or has rewritten its line.
import {type Difference, differences, lineEnd} from '../text/differences.ts'
import type {LanguageName} from './model/languages.ts'
import {lineStartOf, type SyntaxFault, type TextRange} from './model/model.ts'
import {findFaults} from './syntax.ts'

export interface IntroducedFault {
  /** In the new text. */
  offset: number
  message: string
  /** The start of the change that is nearest before it, where the fault lies outside of any. */
  change?: number
}

export interface Introduced {
  faults: IntroducedFault[]
  hadFaults: boolean
}

/** A text with more than this is not in the language at all, and its faults tell nothing. */
const MAX_COMPARED = 2000

export async function findIntroducedFaults(language: LanguageName, before: string, after: string): Promise<Introduced> {
  const faults = (await findFaults(language, after)).slice(0, MAX_COMPARED)
  if (faults.length === 0) return {faults: [], hadFaults: false}
  const changes = [...differences(before, after)]
  const changedRanges = changes.map(({newStart, newEnd}) => ({start: newStart, end: newEnd}))
  const former = (await findFaults(language, before)).map((fault) => ({
    ...moveRange(wholeLines(fault, before), changes),
    identity: identityOf(fault, before),
    isMatched: false,
  }))

  const isOld = (fault: SyntaxFault): boolean => {
    const identity = identityOf(fault, after)
    const around = former.filter((each) => touches(each, fault))
    const match = [...around, ...former.filter((each) => each.identity === identity)].find(({isMatched}) => !isMatched)
    if (match) match.isMatched = true
    // Mending one fault can bring to light others that it has hidden.
    return match !== undefined || (around.length > 0 && !changedRanges.some((range) => touches(range, fault)))
  }
  return {
    faults: faults.filter((fault) => !isOld(fault)).map((fault) => locate(fault, changedRanges)),
    hadFaults: former.length > 0,
  }
}

const touches = (a: TextRange, b: TextRange): boolean => a.start <= b.end && b.start <= a.end

const wholeLines = ({start, end}: TextRange, text: string): TextRange => ({
  start: lineStartOf(text, start),
  end: Math.max(end, lineEnd(text, end) - 1),
})

function identityOf({start, message}: SyntaxFault, text: string): string {
  const line = text.slice(lineStartOf(text, start), lineEnd(text, start))
  return `${message.replace(/\d+/g, '')} ${line.slice(0, 200).trim()}`
}

/** Where a range of the former text lies in the new one. A changed part that it reaches into counts whole. */
function moveRange({start, end}: TextRange, changes: Difference[]): TextRange {
  const move = (offset: number, side: 'newStart' | 'newEnd'): number => {
    const change = changes.findLast(({oldStart}) => oldStart <= offset)
    if (!change) return offset
    if (offset >= change.oldEnd) return change.newEnd + offset - change.oldEnd
    return side === 'newStart' ? change.newStart : change.newEnd - 1
  }
  return {start: move(start, 'newStart'), end: move(end, 'newEnd')}
}

/** A parser gives up on a whole block, or notices only at its end. The change says more of where the cause is. */
function locate(fault: SyntaxFault, changes: TextRange[]): IntroducedFault {
  const {start, message, cause} = fault
  const within = changes.find((change) => touches(change, fault))
  const offset = cause ?? Math.max(start, Math.min(within?.start ?? start, fault.end))
  if (changes.some((change) => touches(change, {start: offset, end: offset}))) return {offset, message}
  const nearest = within ?? changes.findLast((change) => change.start <= offset) ?? changes[0]
  return {offset, message, change: nearest?.start}
}
