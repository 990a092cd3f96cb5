// Creating a branch, and switching to one.
import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {clip, inline, listSome, quoteClipped} from '../../../base/wording.ts'
import {type ListedBranch, listBranches} from '../branches.ts'
import {readCommit} from '../commit.ts'
import type {Repository} from '../repository.ts'
import {abbreviateHash, resolveCommit} from '../revisions.ts'
import {nothingToDo} from './answer.ts'
import {checkRewrite, findUncommitted, refuseIfWorkIsInTheWay, warnOfSubmodules} from './checkout.ts'
import type {PreparedWrite, WriteContext} from './context.ts'
import {type GitWrite, performWrite} from './perform.ts'
import {previewDiff} from './preview.ts'
import {putBack} from './put-back.ts'
import {describeHead, type Head, isSameHead, readHead, readState, refuseIfBusy} from './state.ts'
import {namesOf, readTreeChanges} from './tree-changes.ts'
import {requireTrust} from './trust.ts'

interface BranchArguments {
  name: string
  from: string | undefined
}

/** Where a branch is, or is to be made. */
interface Target {
  commit: string
  /** For one that is to be made, with the words that tell git where. */
  creation?: NonNullable<GitWrite['newBranch']> & {flag: string; start: string}
}

export async function prepareCreation(
  repository: Repository,
  {name, from = 'HEAD'}: BranchArguments,
  context: WriteContext,
): Promise<PreparedWrite> {
  const {commit, creation} = await planNewBranch(repository, name, from, await listBranches(repository))
  await requireTrust(repository, {}, context)
  const head = readState(repository)
  const place = await describeCommit(repository, commit)
  const write: GitWrite = {
    tool: 'git_branch',
    failure: 'No branch was created',
    expected: head,
    command: {args: ['branch', '--quiet', creation.flag, name, creation.start]},
    newBranch: {branch: creation.branch, upstream: creation.upstream},
    report: async () => ({
      summary: `created the branch ${name} at ${place}`,
      data: {branch: name, commit},
      content: `You are still on ${describeHead(head)}. To work on ${name}, call again with action switch.\n`,
      diff: `create the branch ${name} at ${place}\n`,
    }),
  }
  return {
    title: `create the branch ${name}${repository.whereabouts}`,
    preview: `It starts at ${place}. No file changes, and HEAD stays on ${describeHead(head)}.\n`,
    subjects: [{kind: 'path', value: repository.layout.top}],
    substance: commit,
    run: () => performWrite(repository, write, context),
  }
}

export async function prepareSwitch(
  repository: Repository,
  args: BranchArguments,
  context: WriteContext,
): Promise<PreparedWrite> {
  const {name} = args
  const head = readState(repository)
  if (head.branch === `refs/heads/${name}` && args.from === undefined)
    return nothingToDo(
      repository,
      {summary: `already on ${name}`, data: {branch: name, commit: head.commit, files: []}},
      context,
    )
  await refuseIfBusy(repository)
  const {commit, creation} = await findTarget(repository, args)
  await refuseIfCommitsAreLeft(repository, head, commit)
  const changes = await readTreeChanges(repository, head.commit, commit)
  await requireTrust(repository, {incoming: changes}, context)
  await refuseIfWorkIsInTheWay(repository, changes, `A switch to ${name}`)
  const subjects = await checkRewrite(repository, namesOf(changes))

  const diff = await previewDiff(repository, [head.commit, commit])
  const route = `from ${describeHead(head)} to ${creation ? 'the new branch ' : ''}${name}`
  const place = await describeCommit(repository, commit)
  const target = creation ? [creation.flag, '--create', name, creation.start] : ['--no-guess', name]
  const write: GitWrite = {
    tool: 'git_branch',
    failure: `HEAD is still on ${describeHead(head)}`,
    action: 'switch',
    expected: head,
    command: {args: ['switch', '--quiet', '--no-overwrite-ignore', ...target]},
    newBranch: creation && {branch: creation.branch, upstream: creation.upstream},
    rewritten: namesOf(changes),
    settle(_, snapshot) {
      if (isSameHead(readHead(repository), head)) putBack(repository, snapshot, head, commit)
    },
    async report(_, {how}) {
      if (how === 'failed') context.warn('The switch is done, but a hook failed after it.')
      warnOfSubmodules(repository, changes)
      const carried = (await findUncommitted(repository)).all.length > 0 ? 'Uncommitted changes came along.\n' : ''
      return {
        summary: `switched ${route} at ${place}: ${diff.files.length > 0 ? diff.totals : 'the files are the same there'}`,
        data: {branch: name, commit, files: diff.files},
        content: carried + diff.listing,
        diff: diff.text,
      }
    },
  }
  return {
    title: `switch ${route}${repository.whereabouts}: ${diff.totals}`,
    preview: `${name} is at ${place}. Uncommitted changes come along.\n\n${diff.text}`,
    subjects,
    substance: [head.branch, head.commit, commit],
    run: () => performWrite(repository, write, context),
  }
}

async function describeCommit(repository: Repository, hash: string): Promise<string> {
  return `${abbreviateHash(hash)} [${clip((await readCommit(repository, hash)).subject, 100)}]`
}

/** As with git, a branch that just one remote has is made from that. */
async function findTarget(repository: Repository, {name, from}: BranchArguments): Promise<Target> {
  const branches = await listBranches(repository)
  if (from !== undefined) return planNewBranch(repository, name, from, branches)
  const local = branches.find((branch) => !branch.remote && branch.name === name)
  if (local?.work_tree) {
    const message = `${name} is checked out in another work tree, at ${inline(local.work_tree)}`
    throw new ToolError('conflict', message, 'Work there, or pass a new name, and this one as from.')
  }
  if (local && !name.startsWith('-')) return {commit: local.commit}
  const [remote, ...others] = branches.filter((branch) => isRemoteFor(name, branch))
  if (remote && others.length === 0) return planNewBranch(repository, name, remote.name, branches)
  const message = `There is no local branch ${quoteClipped(name)}`
  if (remote) {
    const hint = `Several remotes have it. Pass one as from: ${listSome([remote, ...others].map((branch) => branch.name))}.`
    throw new ToolError('not_found', message, hint)
  }
  if (branches.some((branch) => branch.remote && branch.name === name))
    throw new ToolError('not_found', `${name} is a remote branch`, adviseOnRemote(name, branches))
  const advice = 'To create it and switch, pass from too, such as HEAD.'
  const locals = branches.filter((branch) => !branch.remote).map((branch) => branch.name)
  throw new ToolError('not_found', message, suggest(name, locals, advice))
}

const withoutRemote = (name: string): string => name.slice(name.indexOf('/') + 1)

const isRemoteFor = (name: string, branch: ListedBranch): boolean =>
  branch.remote && withoutRemote(branch.name) === name

/** How to get onto a remote branch. */
function adviseOnRemote(remote: string, branches: ListedBranch[]): string {
  const name = withoutRemote(remote)
  if (branches.some((branch) => !branch.remote && branch.name === name))
    return `Switch to the local branch ${name}, without from. git_merge can then bring in ${remote}.`
  const isAlone = branches.filter((branch) => isRemoteFor(name, branch)).length === 1
  return `Switch to ${name}, ${isAlone ? 'without from' : `with ${remote} as from`}. That makes a local branch which follows it.`
}

/** It follows a remote branch only if that is its namesake, so that no push of the user's goes astray. */
async function planNewBranch(
  repository: Repository,
  name: string,
  from: string,
  branches: ListedBranch[],
): Promise<Required<Target>> {
  const branch = `refs/heads/${name}`
  if (/^(-|HEAD$|@$|refs\/)/.test(name) || (await repository.tryText(['check-ref-format', branch])) === undefined) {
    const hint = 'Use letters, digits, dashes and slashes, as in fix/empty-input.'
    throw new ToolError('invalid_input', `${quoteClipped(name)} cannot be the name of a branch`, hint)
  }
  const clash = branches.find((other) => `${other.name}/`.startsWith(`${name}/`) || name.startsWith(`${other.name}/`))
  if (clash?.remote && clash.name === name)
    throw new ToolError('already_exists', `${name} is a remote branch`, adviseOnRemote(name, branches))
  if (clash && !clash.remote) {
    const hint = clash.name === name ? 'Choose another name, or switch to it without from.' : 'Choose another name.'
    throw new ToolError('already_exists', `There is a branch ${clash.name} already`, hint)
  }
  const commit = await resolveCommit(repository, from)
  const isTracking = branches.some((other) => other.name === from && isRemoteFor(name, other))
  const upstream = isTracking ? `refs/remotes/${from}` : undefined
  return {commit, creation: {branch, upstream, flag: upstream ? '--track' : '--no-track', start: upstream ?? commit}}
}

async function refuseIfCommitsAreLeft(repository: Repository, {branch, commit}: Head, target: string): Promise<void> {
  if (branch !== null || commit === null) return
  const held = ['--not', target, '--branches', '--tags', '--remotes']
  if ((await repository.text(['rev-list', '--max-count=1', commit, ...held, '--'])) === '') return
  const message = `HEAD is detached at ${abbreviateHash(commit)}, which no branch holds, so a switch would lose that commit`
  throw new ToolError('conflict', message, 'Call with action create first, to give it a branch.')
}
