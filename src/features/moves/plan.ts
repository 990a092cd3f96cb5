// A move, with what it does to the references between files. broken.ts finds each `BrokenReference` with no server: it
// reads the files that candidates.ts finds, and resolves what readers/ list in them in a `DiskView` from before the move
// and in one from after it. On request, mend.ts adds the edits of language servers. report.ts words what is left.

import type {Deadline} from '../../base/deadline.ts'
import {count} from '../../base/wording.ts'
import {boundaryOfReads} from '../../services/access/boundary.ts'
import {ChangeSet} from '../../services/changes/change-set.ts'
import {preflight} from '../../services/changes/preflight.ts'
import {type FileTree, fingerprintOf} from '../../services/changes/tree.ts'
import type {CodeContext} from '../code/context.ts'
import type {SearchContext} from '../search/scope.ts'
import {type BrokenReference, findBrokenReferences} from './broken.ts'
import type {PathMove} from './disk/path-move.ts'
import {referenceRulesOf} from './readers/by-language.ts'
import {describeCount, type ReferenceReport, reportReferences} from './report.ts'

export interface PlannedMove {
  changes: ChangeSet
  /** What it mends and breaks, to end the title that the user approves. Empty if there is nothing to say. */
  effect: string
  data: ReferenceReport
}

export async function planMove(
  move: PathMove,
  tree: FileTree,
  {updatesReferences}: {updatesReferences: boolean},
  context: CodeContext & SearchContext & Pick<Deadline, 'compute'>,
): Promise<PlannedMove> {
  const fingerprint = await fingerprintOf(tree, context.signal)
  const bare = new ChangeSet().relocate({action: 'move', path: move.from, destination: move.to, fingerprint}, tree)
  // A move that is refused needs no search, and its error no list of what it would break.
  await preflight(bare, context)
  const found = await findBrokenReferences(move, {...context, boundary: boundaryOfReads(context)})
  const {changes, editedCount, left} = updatesReferences
    ? await (await import('./mend.ts')).mendReferences(move, {tree, bare, broken: found.references}, context)
    : {changes: bare, editedCount: 0, left: found.references}

  const data = reportReferences(move, {...found, references: left}, context)
  if (!updatesReferences && (await couldBeMended(left, context)))
    context.warn(
      'To have the imports mended, move with update_references. If the move is made, call undo_change first.',
    )
  const effects = [
    ...(editedCount > 0 ? [`mending references in ${count(editedCount, 'file')}`] : []),
    ...(left.length > 0 ? [`breaking references on ${describeCount(data.broken_references)}`] : []),
  ]
  return {changes, effect: effects.map((each) => `, ${each}`).join(''), data}
}

async function couldBeMended(references: BrokenReference[], context: CodeContext): Promise<boolean> {
  const imports = references.filter(({holder, kind}) => kind === 'import' && referenceRulesOf(holder).isUsuallyMended)
  if (imports.length === 0) return false
  const {hasServer} = await import('./server-edits.ts')
  const oneOfEachLanguage = new Map(imports.map(({holder}) => [referenceRulesOf(holder), holder]))
  return [...oneOfEachLanguage.values()].some((path) => hasServer(path, context))
}
