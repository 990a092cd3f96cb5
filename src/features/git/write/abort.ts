// Aborting a merge discards every resolution and all that is staged. So it is done only if the journal can keep them.

import {ToolError} from '../../../base/errors.ts'
import type {GitState} from '../../../services/changes/git-steps.ts'
import {readConflicts} from '../conflicts.ts'
import {joinNames, type Repository} from '../repository.ts'
import {abbreviateHash} from '../revisions.ts'
import {checkRewrite, findUncommitted} from './checkout.ts'
import type {PreparedWrite, WriteContext} from './context.ts'
import {entryForGit} from './disk-entry.ts'
import {INDEX_TAGS, nameOfEntry, resetEntries} from './index-entries.ts'
import {type GitWrite, performWrite} from './perform.ts'
import {previewDiff} from './preview.ts'
import {putBack} from './put-back.ts'
import {copyIndex, STAGE_AS_ON_DISK, writeTree} from './scratch-index.ts'
import {Snapshot} from './snapshot.ts'
import {describeHead, mergedCommits, readHead, readState, refuseIfBusy, tipOf} from './state.ts'
import {requireTrust} from './trust.ts'

const BY_HAND = 'Nothing was done. Conclude the merge with git_commit, or ask the user to run git merge --abort.'

export async function prepareAbort(repository: Repository, context: WriteContext): Promise<PreparedWrite> {
  await refuseIfBusy(repository, {mayBeMerging: true})
  const head = readState(repository)
  if (!head.merge)
    throw new ToolError(
      'not_found',
      'No merge is in progress',
      'undo_change takes back a merge that these tools have made.',
    )
  if (tipOf(repository, 'MERGE_AUTOSTASH'))
    throw new ToolError(
      'conflict',
      "Git has stashed the user's changes for this merge, which an abort would apply",
      BY_HAND,
    )
  await requireTrust(repository, {}, context)

  const names = [
    ...new Set([...(await findUncommitted(repository)).staged, ...(await readConflicts(repository)).keys()]),
  ]
  const subjects = await checkRewrite(repository, names)
  const {whyNotKept, digest} = await Snapshot.take(repository, names)
  if (whyNotKept)
    throw new ToolError('conflict', `What an abort discards could not be kept for an undo, as ${whyNotKept}`, BY_HAND)

  const {git, file: indexFile} = copyIndex(repository)
  await stageForAbort(git, head, names)
  const diff = await previewDiff(repository, [await writeTree(git), head.commit ?? 'HEAD'])
  const merge = `the merge of ${mergedCommits(head).map(abbreviateHash).join(' and ')} into ${describeHead(head)}`
  const kept = 'undo_change brings the merge back as it was, with every resolution and edit in these files.\n'
  const write: GitWrite = {
    tool: 'git_merge',
    failure: 'The merge was not aborted',
    action: 'abort',
    expected: head,
    command: {args: ['merge', '--abort'], indexFile},
    rewritten: names,
    settle(_, snapshot) {
      if (readHead(repository).merge) putBack(repository, snapshot, head, 'HEAD')
      else resetEntries(repository, head.commit, names)
    },
    report: async () => ({
      summary: `aborted ${merge}: ${diff.totals}`,
      data: {state: 'aborted', commit: head.commit, conflicts: [], files: diff.files},
      content: kept + diff.listing,
      diff: diff.text,
    }),
  }
  return {
    title: `abort ${merge}${repository.whereabouts}: ${diff.totals}`,
    preview: `${kept}\n${diff.text}`,
    subjects,
    substance: [head.commit, head.merge.heads, digest],
    run: () => performWrite(repository, write, context),
  }
}

/** Git refuses to abort over a file that was edited after it was staged, or that is only meant to be added. */
async function stageForAbort(git: Repository, {index}: GitState, names: string[]): Promise<void> {
  const intended = index
    .filter((line) => line.startsWith(INDEX_TAGS.intentToAdd))
    .map((line) => `${nameOfEntry(line)}\n`)
  await git.text(['update-index', '--force-remove', '--stdin'], {input: intended.join('')})
  await stageAsOnDisk(git, names)
}

async function stageAsOnDisk(git: Repository, names: string[]): Promise<void> {
  const isPresent = (name: string): boolean =>
    entryForGit(git.pathOf(name))?.isDirectory() === false || entryForGit(git.pathOf(`${name}/.git`)) !== undefined
  const gone = names.filter((name) => !isPresent(name))
  await git.text(['update-index', '--force-remove', '-z', '--stdin'], {input: joinNames(gone)})
  await git.text([...STAGE_AS_ON_DISK, '-z', '--stdin'], {input: joinNames(names.filter(isPresent))})
}
