import {ToolError} from '../../base/errors.ts'
import {quoteClipped} from '../../base/wording.ts'
import type {Repository} from './repository.ts'
import {emptyTree, headCommit, resolveCommit, resolveRange, splitRange} from './revisions.ts'

export interface Comparison {
  /** As git takes them. */
  sides: string[]
  /** To follow "3 files changed". */
  label: string
  reachesWorkTree: boolean
}

interface ComparisonArguments {
  ref1: string | undefined
  ref2: string | undefined
  staged: boolean
}

/** What a diff with these arguments compares. */
export async function resolveComparison(
  repository: Repository,
  {ref1, ref2, staged}: ComparisonArguments,
): Promise<Comparison> {
  if (ref1 === undefined && ref2 !== undefined) {
    throw new ToolError('invalid_input', 'ref2 needs ref1', 'Pass the older commit as ref1, and the newer as ref2.')
  }
  const range = ref1 && (ref2 === undefined ? splitRange(ref1) : {from: ref1, dots: '..', to: ref2})
  if (!range) {
    const base = ref1
      ? await resolveCommit(repository, ref1)
      : ((await headCommit(repository)) ?? (await emptyTree(repository)))
    const label = `in the ${staged ? 'index' : 'work tree'} since ${quoteClipped(ref1 ?? 'HEAD')}`
    return {sides: staged ? ['--cached', base] : [base], label, reachesWorkTree: !staged}
  }
  if (staged) {
    throw new ToolError(
      'invalid_input',
      'staged cannot go with two commits',
      'Leave out staged, or pass one commit at most.',
    )
  }
  const {from, dots, to} = await resolveRange(repository, range)
  const older = quoteClipped(range.from)
  const newer = quoteClipped(range.to)
  if (dots === '..') return {sides: [from, to], label: `from ${older} to ${newer}`, reachesWorkTree: false}
  return {sides: [from + dots + to], label: `in ${newer} since it left ${older}`, reachesWorkTree: false}
}
