// Puts together the tree of a commit, in a scratch index.

import {ToolError} from '../../../base/errors.ts'
import {entryAt} from '../../../base/paths.ts'
import {inline, listSome} from '../../../base/wording.ts'
import {describeSides, readConflicts} from '../conflicts.ts'
import {type Repository, type RepositoryFile, splitNames} from '../repository.ts'
import {refuseSecretFiles} from './commit-checks.ts'
import {QUOTE_NAMES} from './index-entries.ts'
import {covers, pathspecsOf} from './named-files.ts'
import {copyIndex, STAGE_AS_ON_DISK, type Staged, writeTree} from './scratch-index.ts'
import {leaveOutOtherWork} from './staged-in-merge.ts'
import type {Head} from './state.ts'

const MAX_LISTED = 100

/** With no files, it is what the user has staged. A merge also takes its own result from that. */
export async function stageFiles(repository: Repository, files: RepositoryFile[], head: Head): Promise<Staged> {
  const {git, file: indexFile} = copyIndex(repository)
  if (files.length > 0) {
    await addFiles(git, files, head)
    const others = [':/', ...files.map(({name}) => `:(top,literal,exclude)${name}`)]
    if (!head.merge && files.every(({name}) => name !== '')) await git.text(['reset', '--quiet', '--', ...others])
  }
  await refuseIfConflicted(git, head)
  if (head.merge && files.length > 0) await leaveOutOtherWork(git, files, head)
  return {indexFile, tree: await writeTree(git)}
}

/** For files that are on disk as in HEAD. All that can be meant then is their removal, as `git rm --cached` stages it. */
export async function stageUntracking(
  repository: Repository,
  files: RepositoryFile[],
  staged: Staged,
): Promise<Staged> {
  const flags = ['--cached', '--name-only', '--diff-filter=D', staged.tree]
  const removed = await repository.text([...QUOTE_NAMES, 'diff-index', ...flags, ...pathspecsOf(files)])
  const git = repository.withFilters(staged.indexFile)
  await git.text(['update-index', '--force-remove', '--stdin'], {input: removed})
  return {...staged, tree: await writeTree(git)}
}

async function addFiles(git: Repository, files: RepositoryFile[], {commit}: Head): Promise<void> {
  const pathspecs = pathspecsOf(files)
  const list = (flags: string[], settings: string[] = []): Promise<string> =>
    git.text([...settings, 'ls-files', '--others', '--exclude-standard', ...flags, ...pathspecs])
  // A file whose removal is staged is only in the commit.
  const known = splitNames(await list(['-z', '--cached', ...(commit ? [`--with-tree=${commit}`] : [])]))
  await git.context.unsaved.refuseIfAny([...files.map(({real}) => real), ...known.map((name) => git.pathOf(name))])
  for (const file of files)
    if (!known.some((name) => covers(file, name) && !name.endsWith('/'))) throw unknownFile(file, known)
  // This comes first, since what is staged stays among the repository's objects.
  refuseSecretFiles(git, splitNames(await list(['-z', '--modified'])))
  // This includes a file that has become a folder, and what was in a folder that has become a link.
  const gone = await git.text([
    ...QUOTE_NAMES,
    'diff-files',
    '--name-only',
    '--diff-filter=D',
    '--ignore-submodules=dirty',
    ...pathspecs,
  ])
  await git.text(['update-index', '--force-remove', '--stdin'], {input: gone})
  await git.text([...STAGE_AS_ON_DISK, '--stdin'], {input: await list(['--cached'], QUOTE_NAMES)})
}

function unknownFile(file: RepositoryFile, known: string[]): ToolError {
  const shown = inline(file.shown)
  const entry = entryAt(file.real)
  if (!entry)
    return new ToolError('not_found', `${shown} is neither on disk nor in git`, 'git_status lists the changed files.')
  if (known.some((name) => covers(file, name)))
    return new ToolError(
      'invalid_input',
      `${shown} is another repository`,
      'Ask the user whether it should be a submodule.',
    )
  const problem = entry.isDirectory() ? 'has no file that git does not ignore' : 'is ignored by git'
  return new ToolError('invalid_input', `${shown} ${problem}`, 'Leave it out, or take it out of .gitignore.')
}

async function refuseIfConflicted(git: Repository, {merge}: Head): Promise<void> {
  const conflicts = [...(await readConflicts(git))]
  if (conflicts.length === 0) return
  const open = conflicts.filter(([name]) => !git.skipIfSecret(name))
  const left = open.map(([name, sides]) => `${inline(git.show(name))} (${describeSides(sides)})`)
  if (open.length < conflicts.length) left.push('a secret file, which the user must resolve')
  const paths = open.map(([name]) => git.show(name))
  throw new ToolError(
    'conflict',
    `${merge ? 'The merge has conflicts left' : 'Files are in conflict'}: ${listSome(left)}`,
    'Nothing was staged. Edit or trash each as it should be, then name all of them in files, in one call. git_status lists them.',
    {conflicted: paths.slice(0, MAX_LISTED)},
  )
}
