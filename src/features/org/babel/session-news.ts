// What the user and the model are told about sessions: before a run, which go on, and after it, which were lost.
import {isAbsolute} from 'node:path'
import type {Surroundings} from '../../../base/surroundings.ts'
import {quoteClipped, shortHash} from '../../../base/wording.ts'
import type {Confinement} from '../../../services/access/boundary.ts'
import type {BabelElement, SessionName} from '../../../services/emacs/shapes.ts'
import type {Block, RunPlan} from './plan.ts'
import {findRecord, type SessionUse} from './sessions/client.ts'
import {
  isSameBlock,
  lossOf,
  type PastBlock,
  readRecord,
  type SessionEnding,
  type SessionRecord,
} from './sessions/record.ts'

const MAX_BLOCKS_NAMED = 30

const ENDINGS: Record<SessionEnding, string> = {
  idle: 'it was idle for too long',
  stopped: 'its chat was stopped',
  crowded: 'a newer session took its place',
  deadline: 'a block had to be ended',
  exited: 'its interpreter exited or crashed',
  daemon: 'the daemon ended or was upgraded',
}

type NewsContext = Pick<Surroundings, 'conversation' | 'folders'>

/** A block of this text has its present number. One of another has that text's file or buffer, and its number then. */
interface BlockToRepeat {
  number: number
  name: string | null
  in: string | null
  /** It has been edited or removed since it ran. */
  changed: boolean
}

export interface SessionNews extends SessionName {
  /** It holds what earlier calls have left. */
  continued: boolean
  /** It is there for the next call. */
  kept: boolean
  /** Why it, or the one before it, has ended. */
  lost: string | null
  run_again: BlockToRepeat[]
}

const titleOf = ({kind, name}: SessionName): string => `${kind} session "${quoteClipped(name)}"`

export const toPastBlock = (
  {number = 0, name, source, headers}: BabelElement & {number?: number},
  {textName}: RunPlan,
): PastBlock => ({text: textName, number, name, codeHash: shortHash(source ?? headers)})

/** For the approval, since what a block does in such a session depends on code that is not shown. */
export function previewSessions({approved}: RunPlan, context: NewsContext): string {
  const lines = approved.flatMap(({session}) => {
    if (!session || context.conversation === null) return []
    const record = findRecord(session, context)
    return record && !record.ending
      ? `The ${titleOf(session)} goes on from earlier calls, with all that they have left in it.\n`
      : `The ${titleOf(session)} starts anew, and lasts for this conversation.\n`
  })
  return [...new Set(lines)].join('')
}

/** Whether the block must run to bring back a lost session, so that its cached result will not do. */
export function isMissedBySession(block: Block, plan: RunPlan, context: NewsContext): boolean {
  const record = block.session && findRecord(block.session, context)
  return Boolean(record && missingFrom(record).some((past) => isSameBlock(past, toPastBlock(block, plan))))
}

/** Also warns of each session that was lost or will not last. */
export function reportSession(use: SessionUse, plan: RunPlan, context: NewsContext & Confinement): SessionNews {
  const {kind, name, isNew, hasFailure, otherInterpreter} = use
  const record = readRecord(use.recordFile)
  const repeats = record ? blocksToRepeat(record, plan, context) : []
  // A loss is told when it is news, and again whenever it may be the cause of a failure.
  const recalls = isNew || (hasFailure && repeats.length > 0)
  const ending = record?.ending ? lossOf(record)?.ending : recalls ? record?.earlier?.ending : undefined
  const kept = context.conversation !== null && !record?.ending
  if (ending) {
    const fate = record?.ending ? 'has ended' : 'was lost'
    const sequel = record?.ending ? 'Its next block starts an empty one.' : 'An empty one was started.'
    context.warn(`The ${titleOf(use)} ${fate}, as ${ENDINGS[ending]}. ${sequel}${adviseRepeats(repeats)}`)
  }
  if (context.conversation === null)
    context.warn('Sessions end with this call, as it has no conversation. Set GTOOLS_CONVERSATION to keep them.')
  if (otherInterpreter) {
    const remedy = 'For another interpreter, use another :session name.'
    context.warn(`The ${titleOf(use)} goes on with ${quoteClipped(otherInterpreter)}, which started it. ${remedy}`)
  }
  return {kind, name, continued: !isNew, kept, lost: ending ? ENDINGS[ending] : null, run_again: ending ? repeats : []}
}

export const describeSession = (news: SessionNews): string =>
  news.kept
    ? `The ${titleOf(news)} ${news.continued ? 'went on from earlier calls, and ' : ''}is kept for later calls.\n`
    : ''

function missingFrom(record: SessionRecord): PastBlock[] {
  if (record.ending) return lossOf(record)?.blocks ?? []
  return record.earlier?.blocks.filter((past) => !record.blocks.some((block) => isSameBlock(block, past))) ?? []
}

function blocksToRepeat(record: SessionRecord, plan: RunPlan, context: Confinement): BlockToRepeat[] {
  const placeOf = (block: BlockToRepeat): string => `${block.number} ${block.in}`
  const done = new Set(record.ending ? [] : record.blocks.map((past) => placeOf(locate(past, plan, context))))
  // An unnamed block that was edited and run again is known under both its codes. The later one counts.
  const byPlace = new Map<string, BlockToRepeat>()
  for (const block of missingFrom(record).map((past) => locate(past, plan, context))) {
    const isKnown = byPlace.get(placeOf(block))?.changed === false
    if (!done.has(placeOf(block)) && !isKnown) byPlace.set(placeOf(block), block)
  }
  return [...byPlace.values()]
}

function locate(past: PastBlock, plan: RunPlan, {boundary}: Confinement): BlockToRepeat {
  const {number, name, text, codeHash} = past
  if (text !== plan.textName) return {number, name, in: isAbsolute(text) ? boundary.show(text) : text, changed: false}
  const present = plan.all.map((block) => toPastBlock(block, plan)).filter((block) => isSameBlock(block, past))
  const found = present.find((block) => block.number === number) ?? present[0]
  return {number: found?.number ?? number, name: found?.name ?? name, in: null, changed: found?.codeHash !== codeHash}
}

function adviseRepeats(blocks: BlockToRepeat[]): string {
  if (blocks.length === 0) return ''
  const labels = blocks.slice(0, MAX_BLOCKS_NAMED).map((block) => {
    const name = block.name ? ` ${quoteClipped(block.name)}` : ''
    const place = block.in ? ` in ${quoteClipped(block.in)}` : ''
    return `block ${block.number}${name}${place}${block.changed ? ' (since edited or removed)' : ''}`
  })
  const rest = blocks.length > labels.length ? ` and ${blocks.length - labels.length} more` : ''
  return ` To bring back what it held, run again: ${labels.join(', ')}${rest}.`
}
