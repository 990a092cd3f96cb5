import {head} from '../../../base/wording.ts'
import {describeChanges, fileLine} from '../change-report.ts'
import {type FileChange, readDiff} from '../diff.ts'
import type {Repository} from '../repository.ts'
import {emptyTree} from '../revisions.ts'
import {unfilterTrees} from './unfiltered-trees.ts'

const MAX_PATCH_LENGTH = 200_000

/** A diff as a question and an answer show it. Secrets are in no part of it. */
export interface ShownDiff {
  files: FileChange[]
  /** "2 files changed (+10 -3)". */
  totals: string
  /** A line for each file. */
  listing: string
  /** The listing, then the patch. */
  text: string
}

/** `from` is null before the first commit. The filters must be trusted, as it shows what they hide. */
export async function showDiff(
  repository: Repository,
  [from, to]: [from: string | null, to: string],
): Promise<ShownDiff> {
  const {git, sides, notes} = await unfilterTrees(repository, [from ?? (await emptyTree(repository)), to])
  const diff = await readDiff(git, sides, undefined)
  const {files} = diff
  const listing = files.map(fileLine).join('') + notes
  let patch = ''
  // Past the deadline, a write that is done is still reported.
  for await (const chunk of files.length === 0 || repository.context.softDeadline.aborted ? [] : diff.patch(3, {})) {
    patch += chunk
    if (patch.length <= MAX_PATCH_LENGTH) continue
    patch = `${head(patch, MAX_PATCH_LENGTH).replace(/\n?[^\n]*$/, '')}\n[The rest of the diff is not shown.]\n`
    break
  }
  return {files, totals: describeChanges(files, ''), listing, text: patch === '' ? listing : `${listing}\n${patch}`}
}
