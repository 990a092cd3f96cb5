import {head} from '../../../base/wording.ts'
import {describeChanges, fileLine} from '../change-report.ts'
import {type Diff, type FileChange, readDiff} from '../diff.ts'
import type {Repository} from '../repository.ts'
import {emptyTree} from '../revisions.ts'
import {unfilterTrees} from './unfiltered-trees.ts'

const CONTEXT_LINES = 3
const MAX_PATCH_LENGTH = 200_000

/** A diff as a question and an answer show it. Secrets are in no part of it. */
export interface DiffPreview {
  files: FileChange[]
  /** "2 files changed (+10 -3)". */
  totals: string
  /** A line for each file. */
  listing: string
  /** The listing, then the patch. */
  text: string
}

/** `from` is null before the first commit. The filters must be trusted, as it shows what they hide. */
export async function previewDiff(
  repository: Repository,
  [from, to]: [from: string | null, to: string],
): Promise<DiffPreview> {
  const {git, sides, notes} = await unfilterTrees(repository, [from ?? (await emptyTree(repository)), to])
  const diff = await readDiff(git, sides, undefined)
  const {files} = diff
  const listing = files.map(fileLine).join('') + notes
  // Past the deadline, a write that is done is still reported.
  const patch = files.length === 0 || repository.context.softDeadline.aborted ? '' : await readPatch(diff)
  return {files, totals: describeChanges(files, ''), listing, text: patch === '' ? listing : `${listing}\n${patch}`}
}

async function readPatch(diff: Diff): Promise<string> {
  let patch = ''
  for await (const chunk of diff.patch(CONTEXT_LINES, {})) {
    patch += chunk
    if (patch.length > MAX_PATCH_LENGTH)
      return `${head(patch, MAX_PATCH_LENGTH).replace(/\n?[^\n]*$/, '')}\n[The rest of the diff is not shown.]\n`
  }
  return patch
}
