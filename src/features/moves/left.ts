// Which broken references the servers' edits leave. No edit is taken on trust: its line must lead to the same file.
import type {Boundary} from '../../services/access/boundary.ts'
import {type BrokenReference, lineFinder} from './broken.ts'
import {foldersToSearch} from './candidates.ts'
import {afterMove, type PathMove} from './disk/path-move.ts'
import {DiskView} from './disk/view.ts'
import {referencesIn} from './readers/by-language.ts'
import type {ServerRewrite} from './server-edits.ts'

/** Their lines are those of the edited texts. */
export function findLeftReferences(
  move: PathMove,
  broken: BrokenReference[],
  rewrites: ServerRewrite[],
  boundary: Boundary,
): BrokenReference[] {
  const texts = new Map(rewrites.map(({path, after}) => [path, after]))
  const disk = new DiskView(move, boundary, foldersToSearch(move, boundary)[0], texts)
  const inEditedFiles = rewrites.flatMap((rewrite) =>
    findLeftIn(
      rewrite,
      broken.filter(({holder}) => holder === rewrite.path),
      disk,
    ),
  )
  // An import by an alias is mended by an edit of the settings.
  const inOthers = broken.filter(
    ({holder, target, locate}) =>
      !texts.has(holder) && locate(afterMove(move, holder), disk) !== afterMove(move, target),
  )
  return [...inEditedFiles, ...inOthers]
}

function findLeftIn(
  {path, after, splices}: ServerRewrite,
  broken: BrokenReference[],
  disk: DiskView,
): BrokenReference[] {
  const {move} = disk
  const lineOfReference = lineFinder(after)
  const reached = new Set(
    referencesIn(path, after)
      .sort((a, b) => a.offset - b.offset)
      .map(({offset, locate}) => `${lineOfReference(offset).line} ${locate(afterMove(move, path), disk)}`),
  )
  const offsetAfterEdits = (offset: number): number => {
    const start = splices.find((splice) => splice.start < offset && offset < splice.end)?.start ?? offset
    return splices.reduce(
      (sum, each) => (each.end <= start ? sum + each.text.length - (each.end - each.start) : sum),
      start,
    )
  }
  const lineOf = lineFinder(after)
  return broken
    .map((reference) => ({...reference, ...lineOf(offsetAfterEdits(reference.offset))}))
    .filter(({line, target}) => !reached.has(`${line} ${afterMove(move, target)}`))
}
