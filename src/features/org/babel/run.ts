import {existsSync, readFileSync, statSync} from 'node:fs'
import {join} from 'node:path'
import type {Warn} from '../../../base/answer.ts'
import {isToolError, toToolError} from '../../../base/errors.ts'
import type {Environment} from '../../../base/folders.ts'
import {scratchFolder} from '../../../base/scratch.ts'
import {callBatchEmacs} from '../../../services/emacs/batch.ts'
import type {BlockOutcome} from '../../../services/emacs/shapes.ts'
import {readPart} from '../../../services/text/file.ts'
import type {Block, RunPlan} from './plan.ts'

const TAIL_BYTES = 100_000

export interface BabelRun {
  outcomes: Map<Block, BlockOutcome>
  /** The Org text, with the results of the blocks that have ended. */
  text: string
  hasNewResults: boolean
}

const emptyOutcome = (status: BlockOutcome['status'], reason: string): BlockOutcome => ({
  status,
  reason,
  output: '',
  stderr: '',
  exitStatus: null,
  file: null,
})

export async function runBlocks(
  {blocks, approved, emacs, request}: RunPlan,
  context: {env: Environment; signal: AbortSignal; softDeadline: AbortSignal; warn: Warn},
): Promise<BabelRun> {
  const runnable = blocks.filter(({obstacle}) => !obstacle)
  const positionsOf = (elements: {position: number}[]): number[] => elements.map(({position}) => position)
  const scratch = scratchFolder(context)
  const resultFile = join(scratch, 'result.org')
  const ended: BlockOutcome[] = []
  try {
    if (runnable.length > 0) {
      await callBatchEmacs(
        'babel-run',
        {...request, scratchFolder: scratch, blocks: positionsOf(runnable), approved: positionsOf(approved)},
        {
          signal: context.softDeadline,
          env: context.env,
          ...emacs,
          scratchFolder: scratch,
          onProgress: (outcome) => ended.push(outcome),
        },
      )
    }
  } catch (error) {
    context.signal.throwIfAborted()
    const reason = isToolError(error, 'timeout') ? 'It was ended at the deadline' : toToolError(error).message
    const printed = {output: readTail(join(scratch, 'stdout')), stderr: readTail(join(scratch, 'stderr'))}
    ended.push({...emptyOutcome('failed', `${reason}; any result under it is an old one`), ...printed})
  }
  const outcomeOf = (block: Block): BlockOutcome =>
    block.obstacle
      ? emptyOutcome('skipped', block.obstacle)
      : (ended[runnable.indexOf(block)] ?? emptyOutcome('skipped', 'The run was over before its turn'))
  const text = existsSync(resultFile) ? readFileSync(resultFile, 'utf8') : request.text
  return {
    outcomes: new Map(blocks.map((block) => [block, outcomeOf(block)])),
    text,
    hasNewResults: text !== request.text,
  }
}

function readTail(file: string): string {
  if (!existsSync(file)) return ''
  return readPart(file, Math.max(0, statSync(file).size - TAIL_BYTES), TAIL_BYTES).bytes.toString()
}
