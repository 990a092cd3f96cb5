import {copyFileSync, utimesSync} from 'node:fs'
import {join} from 'node:path'
import {entryAt} from '../../../base/paths.ts'
import {scratchFolder} from '../../../base/scratch.ts'
import type {Repository} from '../repository.ts'

/** A copy of the index, which lasts for the call. Whatever goes wrong with it, the user's own stays as it is. */
export interface ScratchIndex {
  folder: string
  file: string
  /** Runs git on it, with the repository's filters. */
  git: Repository
}

/** The tree of a commit, and the scratch index that has it. */
export interface Staged {
  indexFile: string
  tree: string
}

/** Unlike `git add`, this enters no submodule, whose own filters would run there. */
export const STAGE_AS_ON_DISK = ['update-index', '--add', '--remove', '--replace', '--ignore-skip-worktree-entries']

/** Stores the index as a tree, and returns the hash of that. */
export const writeTree = async (git: Repository): Promise<string> => (await git.text(['write-tree'])).trim()

export function copyIndex(repository: Repository): ScratchIndex {
  const folder = scratchFolder(repository.context)
  const file = join(folder, 'index')
  const original = join(repository.layout.gitFolder, 'index')
  const entry = entryAt(original)
  if (entry) {
    copyFileSync(original, file)
    // Git distrusts what it has noted of a file that is no older than the index. A later time would hide such a change.
    const seconds = Math.floor(entry.mtimeMs / 1000)
    utimesSync(file, seconds, seconds)
  }
  return {folder, file, git: repository.withFilters(file)}
}
