// During a merge, the index has the merge's own result, and perhaps work that the user has staged beside it.

import {ToolError} from '../../../base/errors.ts'
import {joinNames, literalPathspec, type Repository, type RepositoryFile} from '../repository.ts'
import {covers} from './named-files.ts'
import {writeTree} from './scratch-index.ts'
import {type Head, mergedCommits} from './state.ts'
import {namesOf, readTreeChanges} from './tree-changes.ts'
import {tryMerge} from './trial-merge.ts'

/** Takes out of a scratch index what is neither named nor the merge's. The resolution of a conflict is the merge's. */
export async function leaveOutOtherWork(git: Repository, files: RepositoryFile[], head: Head): Promise<void> {
  const tree = await writeTree(git)
  const findUnnamed = async (from: string | null, to = tree): Promise<Set<string>> =>
    new Set(namesOf(await readTreeChanges(git, from, to)).filter((name) => !files.some((file) => covers(file, name))))

  const [theirs = '', ...more] = mergedCommits(head)
  const trial = more.length === 0 ? await tryMerge(git, theirs) : undefined
  if (!trial) {
    const staged = await findUnnamed(head.commit)
    const unlike = await Promise.all([theirs, ...more].map((commit) => findUnnamed(commit)))
    refuseIfAny(
      git,
      [...staged].filter((name) => unlike.every((names) => names.has(name))),
    )
    return
  }
  const conflicts = new Set(trial.conflicts)
  const others = [...(await findUnnamed(trial.tree))].filter((name) => !conflicts.has(name))
  const merged = await findUnnamed(head.commit, trial.tree)
  // A name that is not UTF-8 cannot be passed back to git.
  refuseIfAny(
    git,
    others.filter((name) => merged.has(name) || name.includes('\ufffd')),
  )
  if (others.length === 0) return
  await git.text(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], {
    input: joinNames(others.map(literalPathspec)),
  })
}

function refuseIfAny(git: Repository, names: string[]): void {
  if (names.length === 0) return
  throw new ToolError(
    'conflict',
    `What the user has staged or unstaged cannot be told apart from the merge's work in ${git.listNames(names)}`,
    'Nothing was committed. git_diff with staged shows it. If it belongs in the merge, name those in files too. Otherwise ask the user.',
  )
}
