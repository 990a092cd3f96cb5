// Adds the servers' edits to a move, and finds out which of the broken references they leave.

import {isWithin} from '../../base/paths.ts'
import {count} from '../../base/wording.ts'
import {boundaryOfReads} from '../../services/access/boundary.ts'
import {ChangeSet} from '../../services/changes/change-set.ts'
import {refuseIfUnwritable} from '../../services/changes/preflight.ts'
import type {FileTree} from '../../services/changes/tree.ts'
import {changeSetOf} from '../code/changes.ts'
import type {CodeContext} from '../code/context.ts'
import type {BrokenReference} from './broken.ts'
import {afterMove, type PathMove} from './disk/path-move.ts'
import {findLeftReferences} from './left.ts'
import {askServers} from './server-edits.ts'

export interface MendedMove {
  changes: ChangeSet
  editedCount: number
  left: BrokenReference[]
}

/** `bare` is the change that only moves. */
export async function mendReferences(
  move: PathMove,
  {tree, bare, broken}: {tree: FileTree; bare: ChangeSet; broken: BrokenReference[]},
  context: CodeContext,
): Promise<MendedMove> {
  const referrers = [...new Set(broken.filter(({kind}) => kind === 'import').map(({holder}) => holder))]
  const {rewrites, closedCount, obstacles} = await askServers(move, tree, referrers, context)
  for (const obstacle of obstacles) context.warn(obstacle)
  const isUnexplained = rewrites.length + closedCount + obstacles.length === 0
  if (isUnexplained && broken.length > 0) context.warn('No language server mends these references.')
  if (closedCount > 0) {
    const files = count(closedCount, 'file that is', 'files that are')
    context.warn(`The server's edits were not made in ${files} secret or outside the roots. Tell the user.`)
  }

  // The move comes first, so that the user can drop any edit from the preview and keep the rest.
  const changes = new ChangeSet()
  for (const step of bare.steps) changes.append(step, step.action === 'move' ? tree : undefined)
  const edits = await changeSetOf(rewrites, context)
  for (const step of edits.steps.filter((each) => each.action === 'write')) {
    // The preflight cannot look at a file that is not in its place yet.
    if (isWithin(move.from, step.path)) refuseIfUnwritable(step.path, context.boundary)
    changes.appendWrite(afterMove(move, step.path), ...edits.contentsOf(step))
  }
  for (const step of edits.buffers) changes.writeBuffer(step, ...edits.contentsOf(step))
  return {
    changes,
    editedCount: rewrites.length,
    left: findLeftReferences(move, broken, rewrites, boundaryOfReads(context)),
  }
}
