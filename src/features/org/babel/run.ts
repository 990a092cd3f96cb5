import {existsSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {isToolError, ToolError, toToolError} from '../../../base/errors.ts'
import {scratchFolder} from '../../../base/scratch.ts'
import type {Confinement} from '../../../services/access/boundary.ts'
import {callBatchEmacs} from '../../../services/emacs/batch.ts'
import type {Evaluated, EvaluationWanted} from '../../../services/emacs/session-shapes.ts'
import type {BlockOutcome} from '../../../services/emacs/shapes.ts'
import {failIfBlank} from './blank-plot.ts'
import {standingInSession, toPastBlock} from './lost-blocks.ts'
import type {Block, RunPlan} from './plan.ts'
import {reportSession, type SessionNews} from './session-news.ts'
import {findRecord, type SessionContext, SessionsOfRun} from './sessions/client.ts'
import {readPrinted} from './sessions/printed.ts'

export interface BabelRun {
  outcomes: Map<Block, BlockOutcome>
  /** The Org text, with the results of the blocks that have ended. */
  text: string
  hasNewResults: boolean
  sessions: SessionNews[]
  startedAt: number
}

const emptyOutcome = (status: BlockOutcome['status'], reason: string): BlockOutcome => ({
  status,
  reason,
  output: '',
  stderr: '',
  exitStatus: null,
  file: null,
})

export async function runBlocks(plan: RunPlan, context: SessionContext & Confinement): Promise<BabelRun> {
  const {blocks, approved, emacs, request} = plan
  const runnable = blocks.filter(({obstacle}) => !obstacle)
  const positionsOf = (elements: {position: number}[]): number[] => elements.map(({position}) => position)
  const scratch = scratchFolder(context)
  const resultFile = join(scratch, 'result.org')
  const sessions = new SessionsOfRun({...emacs, loadPath: request.loadPath, execPath: request.execPath}, context)
  const standingOf = (block: Block): ReturnType<typeof standingInSession> =>
    block.session ? standingInSession(findRecord(block.session, context), block, plan) : 'held'
  // A cached result does not fill a session. Its block runs if the session has lost it, or if it alone is asked for.
  const ignoresCache = (block: Block): boolean =>
    standingOf(block) === 'lost' || (standingOf(block) === 'new' && blocks.length === 1)
  const startedAt = Date.now()
  const ended: BlockOutcome[] = []
  /** What a session has answered after the deadline had ended the Emacs that was waiting for it. */
  let lateOutcome: Evaluated | undefined

  async function replyTo(progress: BlockOutcome | EvaluationWanted): Promise<Evaluated | undefined> {
    if (progress.status !== 'waiting') {
      ended.push(progress)
      return undefined
    }
    const element = approved[progress.element]
    if (!element) throw new ToolError('denied', 'It needs a block that was not shown', 'Run that block first.')
    const outcome = await sessions.evaluate(progress.evaluation, toPastBlock(element, plan))
    if (context.softDeadline.aborted) lateOutcome = outcome
    return outcome
  }

  try {
    if (runnable.length > 0) {
      await callBatchEmacs(
        'babel-run',
        {
          ...request,
          scratchFolder: scratch,
          blocks: positionsOf(runnable),
          approved: positionsOf(approved),
          uncached: positionsOf(runnable.filter(ignoresCache)),
        },
        {signal: context.softDeadline, env: context.env, ...emacs, scratchFolder: scratch, replyTo},
      )
    }
  } catch (error) {
    context.signal.throwIfAborted()
    const cause = isToolError(error, 'timeout') ? 'It was ended at the deadline' : toToolError(error).message
    const reason = lateOutcome
      ? (lateOutcome.fault ?? 'It ran in its session until the deadline, which came before its result')
      : cause
    const {stdout, stderr} = lateOutcome ?? readPrinted(scratch)
    ended.push({...emptyOutcome('failed', `${reason}; any result under it is an old one`), output: stdout, stderr})
  }
  const outcomes = new Map<Block, BlockOutcome>()
  for (const block of blocks) {
    const outcome =
      ended[runnable.indexOf(block)] ?? emptyOutcome('skipped', block.obstacle ?? 'The run was over before its turn')
    if (outcome.isCached && standingOf(block) === 'new')
      outcome.reason += ', but its session has not run it. Pass it as block for that'
    outcomes.set(block, await failIfBlank(block, outcome))
  }
  const text = existsSync(resultFile) ? readFileSync(resultFile, 'utf8') : request.text
  return {
    outcomes,
    text,
    hasNewResults: text !== request.text,
    sessions: sessions.uses.map((use) => reportSession(use, plan, context)),
    startedAt,
  }
}
