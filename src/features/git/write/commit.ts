import {ToolError} from '../../../base/errors.ts'
import type {AdmittedPath} from '../../../base/paths.ts'
import {clip, count, indented, inline, listSome} from '../../../base/wording.ts'
import type {GitState} from '../../../services/changes/git-steps.ts'
import {readCommit} from '../commit.ts'
import {type Repository, type RepositoryFile, splitNames} from '../repository.ts'
import {abbreviateHash} from '../revisions.ts'
import {AREAS, readStatus} from '../status.ts'
import {type Report, toAnswer} from './answer.ts'
import {checkCommitContent} from './commit-checks.ts'
import type {PreparedWrite, WriteContext} from './context.ts'
import {requireIdentity} from './identity.ts'
import {resetEntries} from './index-entries.ts'
import {openWithFiles} from './named-files.ts'
import {type GitWrite, performWrite} from './perform.ts'
import {type DiffPreview, previewDiff} from './preview.ts'
import {stageFiles, stageUntracking} from './staging.ts'
import {branchName, findRemoteWith, type Head, mergedCommits, readState, refuseIfBusy, tipOf} from './state.ts'
import {namesOf, readTreeChanges} from './tree-changes.ts'
import {requireTrust} from './trust.ts'

interface CommitArguments {
  message: string
  files: AdmittedPath[] | undefined
  path: AdmittedPath | undefined
  amend: boolean
  dry_run: boolean
}

/** A commit as the user is shown it. */
interface Draft {
  head: Head
  files: RepositoryFile[]
  message: string
  amend: boolean
  tree: string
  /** The names at which the tree differs from HEAD. */
  names: string[]
  diff: DiffPreview
}

export async function prepareCommit(args: CommitArguments, context: WriteContext): Promise<PreparedWrite> {
  const {message, amend} = args
  if (message.trim() === '' || message.includes('\0'))
    throw new ToolError('invalid_input', 'message must have text, and no NUL', 'Say what the commit does, and why.')
  const {repository, files} = await openWithFiles(args, context)
  await refuseIfBusy(repository, {mayBeMerging: !amend})
  const head = readState(repository)
  if (amend) await refuseIfUnamendable(repository, head)
  await requireIdentity(repository)
  // What belongs to a merge is found by a trial, which runs merge drivers.
  await requireTrust(repository, {onlyFilters: args.dry_run && !head.merge}, context)

  let staged = await stageFiles(repository, files, head)
  let changes = await readTreeChanges(repository, head.commit, staged.tree)
  if (changes.length === 0 && !amend && !head.merge) {
    if (files.length === 0) throw await nothingToCommit(repository, files)
    staged = await stageUntracking(repository, files, staged)
    changes = await readTreeChanges(repository, head.commit, staged.tree)
    if (changes.length === 0) throw await nothingToCommit(repository, files)
    context.warn(
      `The staged removal of ${repository.listNames(namesOf(changes))} is all there is to commit. Nothing leaves the disk.`,
    )
  }
  const {indexFile, tree} = staged
  const names = namesOf(changes)
  await context.unsaved.refuseIfAny(names.map((name) => repository.pathOf(name)))
  await checkCommitContent(repository, head, staged, changes)

  const diff = await previewDiff(repository, [head.commit, tree])
  const draft: Draft = {head, files, message, amend, tree, names, diff}
  const title = `${describeDraft(draft)}${repository.whereabouts}: ${diff.totals}`
  const preview = `${await describeFormerMessage(repository, draft)}Message:\n${indented(message)}\n${diff.text}`
  const dryRun = {summary: `dry run, nothing written: would ${title}`, data: {files: diff.files}, content: preview}
  const write: GitWrite = {
    tool: 'git_commit',
    failure: 'Nothing was committed',
    action: 'commit',
    expected: head,
    command: {
      args: ['commit', '--quiet', '--cleanup=whitespace', '--file=-', ...(amend ? ['--amend'] : [])],
      input: message,
      indexFile,
    },
    exposedToHooks: names,
    settle(how) {
      if (how !== 'failed') updateIndex(repository, draft)
    },
    report: (after) => reportCommit(repository, draft, after),
  }
  return {
    title,
    preview,
    subjects: [{kind: 'path', value: repository.layout.top}],
    substance: [head.branch, head.commit, head.merge?.heads, tree],
    run: async () =>
      args.dry_run ? toAnswer(repository, dryRun, undefined, context.budget) : performWrite(repository, write, context),
  }
}

async function refuseIfUnamendable(repository: Repository, {commit}: Head): Promise<void> {
  if (commit === null) throw new ToolError('invalid_input', 'There is no commit to amend yet', 'Leave out amend.')
  const remote = await findRemoteWith(repository, commit)
  if (remote === undefined) return
  const message = `Commit ${abbreviateHash(commit)} is pushed, as ${remote} has it, so it is not amended`
  throw new ToolError('conflict', message, 'Leave out amend, to make a new commit.')
}

async function nothingToCommit(repository: Repository, files: RepositoryFile[]): Promise<ToolError> {
  const {entries} = await readStatus(repository.withFilters(), 'normal')
  const isNamed = (path: string): boolean =>
    files.some(({shown}) => shown === '.' || `${path}/`.startsWith(`${shown}/`))
  const changed = [...new Set(entries.filter(({path}) => !isNamed(path)).map(({path}) => inline(path)))]
  const named = listSome(files.map(({shown}) => inline(shown)))
  const hints = [
    entries.some(({path, area}) => area === 'staged' && isNamed(path)) &&
      'Only the index has another version. To commit all that is staged, leave out files.',
    changed.length > 0 && `Name what to commit in files. These have changes: ${listSome(changed)}.`,
    entries.length === 0 && 'The work tree is clean.',
  ]
  return new ToolError(
    'no_match',
    `There is nothing to commit: ${files.length === 0 ? 'nothing is staged' : `HEAD already has ${named} as on disk`}`,
    hints.filter(Boolean).join(' ') || 'git_status shows what differs.',
  )
}

const placeOf = ({branch}: Head): string => (branch === null ? 'on a detached HEAD' : `on ${branchName(branch)}`)

function describeDraft({head, amend}: Draft): string {
  if (amend) return `amend commit ${abbreviateHash(head.commit ?? '')} ${placeOf(head)}`
  const merged = mergedCommits(head).map(abbreviateHash).join(' and ')
  return `commit ${merged && `the merge of ${merged} `}${placeOf(head)}`
}

const describeFormerMessage = async (repository: Repository, {head, amend}: Draft): Promise<string> =>
  amend && head.commit ? `Former message:\n${indented((await readCommit(repository, head.commit)).message)}\n` : ''

/** The user's index takes over what was committed for the named files, and what a hook has staged. All else stays. */
function updateIndex(repository: Repository, {head, files, tree}: Draft): void {
  const commit = tipOf(repository, 'HEAD')
  if (commit === null || commit === head.commit) return
  const byHooks = repository.tryTextSync(['diff-tree', '-r', '-z', '--name-only', tree, commit]) ?? ''
  resetEntries(repository, commit, [...files.map(({name}) => name), ...splitNames(byHooks)])
}

async function reportCommit(repository: Repository, draft: Draft, after: GitState): Promise<Report> {
  const {warn} = repository.context
  const {head, amend} = draft
  const {hash, subject, message, parents} = await readCommit(repository, after.commit ?? 'HEAD')
  const byHooks = namesOf(await readTreeChanges(repository, draft.tree, hash))
  const changedByHooks = byHooks.filter((name) => !repository.skipIfSecret(name)).map((name) => repository.show(name))
  if (byHooks.length > 0)
    warn(`A hook changed what was committed, in ${repository.listNames(byHooks)}. git_show has the commit as it is.`)
  const named = new Set(draft.names)
  const added = byHooks.filter((name) => !named.has(name))
  if (added.length > 0) warn(`undo_change will leave on disk what that hook wrote to ${repository.listNames(added)}.`)
  const wordsOf = (text: string): string => text.split(/\s+/).filter(Boolean).join(' ')
  if (wordsOf(message) !== wordsOf(draft.message))
    warn(`A hook changed the message to: ${JSON.stringify(clip(message, 1000))}`)
  if (after.branch === null) warn('No branch holds this commit. git_branch can create one here.')

  const diff = byHooks.length > 0 ? await previewDiff(repository, [head.commit, hash]) : draft.diff
  const verb = amend
    ? `amended ${abbreviateHash(head.commit ?? '')} to`
    : `committed${head.merge ? ' the merge as' : ''}`
  return {
    summary: `${verb} ${abbreviateHash(hash)} ${placeOf(after)} [${clip(subject, 100)}]: ${diff.totals}`,
    data: {
      commit: hash,
      branch: after.branch && branchName(after.branch),
      parents,
      files: diff.files,
      changed_by_hooks: changedByHooks,
    },
    content: (await describeUncommitted(repository)) + diff.listing,
    diff: `${indented(message)}\n${diff.text}`,
  }
}

async function describeUncommitted(repository: Repository): Promise<string> {
  const {entries} = await readStatus(repository.withFilters(), repository.layout.hidesUntracked ? 'no' : 'normal')
  const areas = AREAS.flatMap((area) => {
    const paths = entries.filter((entry) => entry.area === area).map(({path}) => inline(path))
    return paths.length > 0 ? `${count(paths.length, area, area)} (${listSome(paths)})` : []
  })
  return areas.length > 0 ? `Left uncommitted: ${areas.join(', ')}\n` : ''
}
