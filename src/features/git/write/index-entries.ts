// The entries of the index, each as a line `TAG MODE HASH STAGE`, a tab and the quoted name. All of it blocks, so that
// a stopped call can still put the index right.

import {ToolError} from '../../../base/errors.ts'
import type {GitState} from '../../../services/changes/git-steps.ts'
import {inBatches} from '../batches.ts'
import {literalPathspec, type Repository} from '../repository.ts'
import {sleepSync} from './sleep-sync.ts'

const LOCK_ATTEMPTS = 20

/** With this, git prints every name in ASCII, and takes it back in that form, also one that is not UTF-8. */
export const QUOTE_NAMES = ['-c', 'core.quotePath=true']

/** The tags of index entries. The one for `intentToAdd` is ours, as git has none. */
export const INDEX_TAGS = {skipWorkTree: 'S', intentToAdd: 'N'}

export function readIndex(repository: Repository): string[] {
  const linesOf = (args: string[]): string[] => {
    const output = repository.tryTextSync([...QUOTE_NAMES, ...args])
    if (output === undefined) throw new ToolError('failed', 'Git cannot read the index', 'git_status may say why.')
    return output.split('\n').filter(Boolean)
  }
  const onlyIntended = ['--diff-filter=A', '--ita-invisible-in-index', '--ignore-submodules']
  const intended = new Set(linesOf(['diff-files', '--name-only', ...onlyIntended]))
  return linesOf(['ls-files', '--stage', '-t']).map((line) =>
    intended.has(nameOfEntry(line)) ? INDEX_TAGS.intentToAdd + line.slice(1) : line,
  )
}

/** Makes the index say what a commit says of these files and folders, and leaves all else in it. */
export function resetEntries(repository: Repository, commit: string | null, names: string[]): void {
  for (const batch of inBatches(names)) {
    const args = ['reset', '--quiet', ...(commit ? [commit] : []), '--', ...batch.map(literalPathspec)]
    // An editor that sees the repository change takes the index's lock for a moment.
    for (let attempt = 1; repository.withFilters().tryTextSync(args) === undefined; attempt++) {
      if (attempt === LOCK_ATTEMPTS) throw new Error('the index could not be updated')
      sleepSync(100)
    }
  }
}

/** The name stays as git has quoted it. */
export const nameOfEntry = (line: string): string => line.slice(line.indexOf('\t') + 1)

/** The names whose entries are not the same in both. */
export function differingNames(one: string[], other: string[]): Set<string> {
  const onlyIn = (lines: string[], others: Set<string>): string[] => lines.filter((line) => !others.has(line))
  return new Set([...onlyIn(one, new Set(other)), ...onlyIn(other, new Set(one))].map(nameOfEntry))
}

export const keepNames = (state: GitState, isKept: (name: string) => boolean): GitState => ({
  ...state,
  index: state.index.filter((line) => isKept(nameOfEntry(line))),
})
