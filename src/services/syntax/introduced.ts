// The faults that a change adds to a text. A grammar stumbles over some valid code, and a broken file is mended in steps,
// so a fault that was there before does not count, even where the change has moved it or has rewritten its line.
import {type Difference, differences, lineEnd} from '../text/differences.ts'
import {lineStartOf} from '../text/line-ends.ts'
import {isJson, type LanguageName} from './model/languages.ts'
import {isProse, type SyntaxFault, type TextRange} from './model/model.ts'
import {findFaults, findRegions} from './syntax.ts'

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

  const isChanged = (range: TextRange): boolean => changedRanges.some((changed) => touches(changed, range))
  const isOld = (fault: SyntaxFault): boolean => {
    const identity = identityOf(fault, after)
    const around = former.filter((each) => touches(each, fault))
    const match = [...around, ...former.filter((each) => each.identity === identity)].find(({isMatched}) => !isMatched)
    if (match) {
      match.isMatched = true
      return true
    }
    // Mending one fault can bring to light others that it has hidden, and one fault can make a parser stumble twice.
    const isBlock = after.slice(fault.start, fault.end).includes('\n') && fault.cause === undefined
    return around.length > 0 && (isBlock || !isChanged(fault))
  }
  const unmatched = faults.filter((fault) => !isOld(fault))
  // A fault that is gone though nothing there has changed was not mended. The parser has only noticed it elsewhere.
  const strayed = former.filter((each) => !each.isMatched && !isChanged(each)).length
  const likeliest = unmatched.toSorted((a, b) => Number(isChanged(b)) - Number(isChanged(a)))
  const introduced = likeliest.slice(0, Math.max(0, unmatched.length - strayed))
  if (introduced.length > 0)
    return {faults: introduced.map((fault) => locate(fault, changedRanges)), hadFaults: former.length > 0}
  const pair = await findNewImbalance(language, before, after)
  const offset = changedRanges[0]?.start ?? 0
  return {faults: pair ? [{offset, message: `\`${pair}\` no longer pair up`}] : [], hadFaults: false}
}

/** Where the grammar has given up already, it shows no further fault. The brackets can still be counted. */
async function findNewImbalance(language: LanguageName, before: string, after: string): Promise<string | undefined> {
  // Lisp and JSON are read exactly, and a shell's `case` has parentheses that do not pair.
  if (language === 'lisp' || isJson(language) || language === 'bash') return undefined
  const former = await withoutProse(language, before)
  const present = await withoutProse(language, after)
  const surplusOf = ([open = '', close = '']: string, code: string): number =>
    Math.abs(code.split(open).length - code.split(close).length)
  return ['()', '[]', '{}'].find((pair) => surplusOf(pair, present) > surplusOf(pair, former))
}

async function withoutProse(language: LanguageName, text: string): Promise<string> {
  let code = ''
  let reached = 0
  for (const {kind, start, end} of await findRegions(language, text)) {
    if (!isProse(kind) || start < reached) continue
    code += text.slice(reached, start)
    reached = end
  }
  return code + text.slice(reached)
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
