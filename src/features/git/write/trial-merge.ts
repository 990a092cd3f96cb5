import {type Repository, splitNames} from '../repository.ts'

export interface TrialMerge {
  tree: string
  /** The names in conflict. */
  conflicts: string[]
}

/** Merges into HEAD among the objects alone, with the merge drivers. Undefined before git 2.38, which cannot. */
export async function tryMerge(repository: Repository, theirs: string): Promise<TrialMerge | undefined> {
  const flags = ['--write-tree', '--name-only', '--no-messages', '--allow-unrelated-histories', '-z']
  const output = await repository.withFilters().text(['merge-tree', ...flags, 'HEAD', theirs], {succeeded: () => true})
  const [tree, ...conflicts] = splitNames(output)
  return tree === undefined ? undefined : {tree, conflicts}
}
