// Which blocks must run again to bring back what a session held.
import {isAbsolute} from 'node:path'
import {quoteClipped, shortHash} from '../../../base/wording.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import type {BabelElement} from '../../../services/emacs/shapes.ts'
import type {Block, RunPlan} from './plan.ts'
import {isSameBlock, lossOf, type PastBlock, type SessionRecord} from './sessions/record.ts'

const MAX_BLOCKS_NAMED = 30
const MAX_RUNS_NAMED = 60

/** A block of this text has its present number. One of another has that text's file or buffer, and its number then. */
export interface BlockToRepeat {
  number: number
  name: string | null
  in: string | null
  /** It has been edited or removed since it ran. */
  changed: boolean
  /** It has only ever run up to an error. */
  failed: boolean
}

interface Repeats {
  /** Each once, in the order of their first runs. */
  blocks: BlockToRepeat[]
  /** The same, as often as they ran. */
  runs: BlockToRepeat[]
}

export const toPastBlock = (
  {number = 0, name, source, headers}: BabelElement & {number?: number},
  {textName}: RunPlan,
): PastBlock => ({text: textName, number, name, codeHash: shortHash(source ?? headers)})

/** Whether the session holds what a block sets, has lost that, or has never had it. */
export function standingInSession(
  record: SessionRecord | undefined,
  block: Block,
  plan: RunPlan,
): 'held' | 'lost' | 'new' {
  const isAmong = (runs: PastBlock[]): boolean =>
    runs.some((past) => !past.hasFailed && isSameBlock(past, toPastBlock(block, plan)))
  if (isAmong(heldRuns(record))) return 'held'
  return isAmong(lostRuns(record)) ? 'lost' : 'new'
}

/** `isNew` says that this run has started the session. */
export function findRepeats(
  record: SessionRecord | undefined,
  isNew: boolean,
  plan: RunPlan,
  boundary: Boundary,
): Repeats {
  const locateAll = (runs: PastBlock[]): BlockToRepeat[] =>
    withoutMendedFailures(runs.map((past) => locateBlock(past, plan, boundary)))
  const lost = locateAll(lostRuns(record))
  const held = locateAll(heldRuns(record))
  // An unnamed block that was edited and run again is known under both its codes. The present one counts.
  const byPlace = new Map<string, BlockToRepeat>()
  for (const run of lost) if (byPlace.get(placeOf(run))?.changed !== false) byPlace.set(placeOf(run), run)
  const blocks = [...byPlace.values()]
  const isMissing = (block: BlockToRepeat): boolean =>
    !held.some((run) => placeOf(run) === placeOf(block) && (block.failed || !run.failed))
  // What has just run ahead of its turn had nothing to build on.
  const first = blocks.findIndex(isMissing)
  const wanted = isNew && first >= 0 ? blocks.slice(first) : blocks.filter(isMissing)
  const places = new Set(wanted.map(placeOf))
  return {blocks: wanted, runs: lost.filter((run) => places.has(placeOf(run)))}
}

export function adviseRepeats({blocks, runs}: Repeats): string {
  if (blocks.length === 0) return ''
  const labels = blocks.slice(0, MAX_BLOCKS_NAMED).map((block) => {
    const name = block.name ? ` ${quoteClipped(block.name)}` : ''
    return `block ${block.number}${name}${describeOtherText(block)}${remarkOn(block)}`
  })
  const rest = blocks.length > labels.length ? ` and ${blocks.length - labels.length} more` : ''
  return ` To bring back what it held, run again: ${labels.join(', ')}${rest}.${runs.length > blocks.length ? describeOrder(runs) : ''}`
}

function remarkOn({changed, failed}: BlockToRepeat): string {
  if (changed) return ' (since edited or removed)'
  return failed ? ' (which failed, and may have run in part)' : ''
}

function describeOrder(runs: BlockToRepeat[]): string {
  const order = runs.slice(-MAX_RUNS_NAMED).map((run) => `${run.number}${describeOtherText(run)}`)
  const verb = runs.length > order.length ? 'ended with' : 'was'
  return ` Some ran more than once, which may matter: the order ${verb} ${order.join(', ')}.`
}

const describeOtherText = (block: BlockToRepeat): string => (block.in ? ` in ${quoteClipped(block.in)}` : '')

const placeOf = (block: BlockToRepeat): string => `${block.number} ${block.in}`

const heldRuns = (record: SessionRecord | undefined): PastBlock[] => (record && !record.ending ? record.blocks : [])

const lostRuns = (record: SessionRecord | undefined): PastBlock[] =>
  (record?.ending ? lossOf(record) : record?.earlier)?.blocks ?? []

function withoutMendedFailures(runs: BlockToRepeat[]): BlockToRepeat[] {
  const good = new Set(runs.filter(({failed}) => !failed).map(placeOf))
  return runs.filter((run) => !run.failed || !good.has(placeOf(run)))
}

function locateBlock(past: PastBlock, plan: RunPlan, boundary: Boundary): BlockToRepeat {
  const {number, name, text, codeHash, hasFailed: failed = false} = past
  if (text !== plan.textName)
    return {number, name, in: isAbsolute(text) ? boundary.show(text) : text, changed: false, failed}
  const present = plan.all.map((block) => toPastBlock(block, plan)).filter((block) => isSameBlock(block, past))
  const found = present.find((block) => block.number === number) ?? present[0]
  const changed = found?.codeHash !== codeHash
  return {number: found?.number ?? number, name: found?.name ?? name, in: null, changed, failed}
}
