// A merge, a rebase or the like that waits for the user. No command of git's reports one in a form that is fit to parse.
import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {entryAt} from '../../base/paths.ts'
import {readPart} from '../../services/text/file.ts'
import type {Repository} from './repository.ts'

const MAX_LINE_BYTES = 4096

/** The first that applies counts, since a rebase picks and merges, and anything may be done during a bisection. */
export async function operationInProgress(repository: Repository): Promise<string | null> {
  const has = (name: string): boolean => existsSync(join(repository.layout.gitFolder, name))
  if (has('rebase-apply/applying')) return 'am'
  if (has('rebase-apply') || has('rebase-merge')) return 'rebase'
  if (has('MERGE_HEAD')) return 'merge'

  const [isPicking, isReverting] = await Promise.all(
    ['CHERRY_PICK_HEAD', 'REVERT_HEAD'].map((ref) =>
      repository.layout.hasRefDatabase ? hasRef(repository, ref) : has(ref),
    ),
  )
  // Between two commits of a series there is no such ref, but only the list of what is left to do.
  const [nextStep] = firstLineOf(repository, 'sequencer/todo').split(' ')
  if (isPicking || nextStep === 'pick') return 'cherry-pick'
  if (isReverting || nextStep === 'revert') return 'revert'
  return has('BISECT_LOG') ? 'bisect' : null
}

export function rebasedBranch(repository: Repository): string | undefined {
  const ref = firstLineOf(repository, 'rebase-merge/head-name') || firstLineOf(repository, 'rebase-apply/head-name')
  return /^refs\/heads\/(.*)/.exec(ref)?.[1]
}

const NO_SUCH_REF = 2

/** Unlike rev-parse, this does not take a branch of that name for it. Every git that has reftables has the flag. */
async function hasRef(repository: Repository, ref: string): Promise<boolean> {
  let exists = false
  await repository.text(['show-ref', '--exists', ref], {
    succeeded({status}) {
      exists = status === 0
      return exists || status === NO_SUCH_REF
    },
  })
  return exists
}

/** `name` is a file in the git folder. The line is empty if there is no such file. */
function firstLineOf({layout}: Repository, name: string): string {
  const path = join(layout.gitFolder, name)
  if (!entryAt(path)?.isFile()) return ''
  return readPart(path, 0, MAX_LINE_BYTES).bytes.toString().replace(/\n.*/s, '')
}
