// What the user and the model are told about sessions: before a run, which go on, and after it, which were lost.
import {tryRealPath} from '../../../base/paths.ts'
import type {Surroundings} from '../../../base/surroundings.ts'
import {inline, quoteClipped} from '../../../base/wording.ts'
import type {Confinement} from '../../../services/access/boundary.ts'
import type {SessionName} from '../../../services/emacs/shapes.ts'
import {adviseRepeats, type BlockToRepeat, findRepeats} from './lost-blocks.ts'
import type {RunPlan} from './plan.ts'
import {findRecord, type SessionUse} from './sessions/client.ts'
import {lossOf, readRecord, type SessionEnding} from './sessions/record.ts'

const ENDINGS: Record<SessionEnding, string> = {
  idle: 'it was idle for too long',
  stopped: 'its chat was stopped',
  crowded: 'a newer session took its place',
  deadline: 'a block had to be ended',
  exited: 'its interpreter exited or crashed',
  daemon: 'the daemon ended or was upgraded',
}

type NewsContext = Pick<Surroundings, 'conversation' | 'folders'>

export interface SessionNews extends SessionName {
  /** It holds what earlier calls have left. */
  continued: boolean
  /** It is there for the next call. */
  kept: boolean
  /** Why it, or the one before it, has ended. */
  lost: string | null
  run_again: BlockToRepeat[]
  /** Its working directory, if that is not the folder of the text. */
  folder: string | null
}

const titleOf = ({kind, name}: SessionName): string => `${kind} session "${quoteClipped(name)}"`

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

/** Also warns of each session that was lost or will not last. */
export function reportSession(use: SessionUse, plan: RunPlan, context: NewsContext & Confinement): SessionNews {
  const {kind, name, isNew, hasFailure, otherInterpreter, folder} = use
  const record = readRecord(use.recordFile)
  const repeats = findRepeats(record, isNew, plan, context.boundary)
  // A loss is told when it is news, and again whenever it may be the cause of a failure.
  const tellsEarlierLoss = isNew || (hasFailure && repeats.blocks.length > 0)
  const earlierLoss = tellsEarlierLoss ? record?.earlier : undefined
  const ending = (record?.ending ? lossOf(record) : earlierLoss)?.ending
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
  return {
    kind,
    name,
    continued: !isNew,
    kept,
    lost: ending ? ENDINGS[ending] : null,
    run_again: ending ? repeats.blocks : [],
    folder: folder && tryRealPath(folder) !== tryRealPath(plan.request.folder) ? context.boundary.show(folder) : null,
  }
}

export function describeSession(news: SessionNews): string {
  const past = news.continued ? 'went on from earlier calls, and ' : ''
  const place = news.folder ? ` Its working directory is ${inline(news.folder)}.` : ''
  return news.kept ? `The ${titleOf(news)} ${past}is kept for later calls.${place}\n` : ''
}
