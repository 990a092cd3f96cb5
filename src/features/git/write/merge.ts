import {ToolError} from '../../../base/errors.ts'
import {count, indented, quoteClipped} from '../../../base/wording.ts'
import type {Repository} from '../repository.ts'
import {abbreviateHash, resolveCommit} from '../revisions.ts'
import {nothingToDo, type Report} from './answer.ts'
import {checkRewrite, findUncommitted, refuseIfWorkIsInTheWay, warnOfSubmodules} from './checkout.ts'
import {reportConflicts} from './conflict-report.ts'
import type {PreparedWrite, WriteContext} from './context.ts'
import type {GitEnding} from './hooks.ts'
import {requireIdentity} from './identity.ts'
import {type GitWrite, performWrite} from './perform.ts'
import {previewDiff} from './preview.ts'
import {putBack} from './put-back.ts'
import {describeHead, readHead, readState, refuseIfBusy} from './state.ts'
import {namesOf, readTreeChanges} from './tree-changes.ts'
import {tryMerge} from './trial-merge.ts'
import {requireTrust} from './trust.ts'

const MAX_COMMITS_LISTED = 20

const REDUNDANT_CONFLICT_LINES =
  /^(Auto-merging |CONFLICT \((content|add\/add|modify\/delete)\)|Automatic merge failed|warning: Cannot merge binary).*\n?/gm

export async function prepareMerge(repository: Repository, ref: string, context: WriteContext): Promise<PreparedWrite> {
  await refuseIfBusy(repository)
  const theirs = await resolveCommit(repository, ref)
  const head = readState(repository)
  const ours = head.commit
  const base = ours && (await findBase(repository, ours, theirs, ref))
  if (base === theirs) {
    const summary = `nothing to merge: ${describeHead(head)} has all of ${quoteClipped(ref)} already`
    return nothingToDo(repository, {summary, data: {state: 'merged', commit: ours, conflicts: [], files: []}}, context)
  }
  const isFastForward = base === ours
  if (!isFastForward) await requireIdentity(repository)

  // The trial runs merge drivers, and only then is it known what the hooks will be.
  await requireTrust(repository, {incoming: await readTreeChanges(repository, base, theirs)}, context)
  const trial = ours === null || isFastForward ? {tree: theirs, conflicts: []} : await tryMerge(repository, theirs)
  const changes = await readTreeChanges(repository, ours, trial?.tree ?? theirs)
  if (!isFastForward && trial?.conflicts.length === 0) await requireTrust(repository, {incoming: changes}, context)
  if (!isFastForward) await refuseIfStaged(repository)
  await refuseIfWorkIsInTheWay(repository, changes, `A merge of ${quoteClipped(ref)}`)
  const subjects = await checkRewrite(repository, namesOf(changes))

  const diff = await previewDiff(repository, trial ? [ours, trial.tree] : [base, theirs])
  const route = `${quoteClipped(ref)} into ${describeHead(head)}`
  const write: GitWrite = {
    tool: 'git_merge',
    failure: 'Nothing was merged',
    action: 'merge',
    theirs,
    expected: head,
    // Git words the message after the name.
    command: {
      args: [
        'merge',
        '--quiet',
        '--no-edit',
        '--no-stat',
        '--no-squash',
        '--no-autostash',
        '--no-overwrite-ignore',
        '--',
        ref,
      ],
    },
    rewritten: namesOf(changes),
    // A merge is either made, or waits for its commit, or has not begun.
    settle(how, snapshot) {
      const now = readHead(repository)
      const hasMoved = now.commit !== ours
      if (now.merge && (hasMoved || how === 'stopped')) repository.tryTextSync(['merge', '--quit'])
      if (!hasMoved && (!now.merge || how === 'stopped')) putBack(repository, snapshot, head, trial?.tree ?? theirs)
    },
    async report(after, ending) {
      warnOfSubmodules(repository, changes)
      if (after.merge) return {...(await reportPending(repository, route, ending)), diff: diff.text}
      const merged = await previewDiff(repository, [ours, after.commit ?? theirs])
      const how = after.commit === theirs ? 'by a fast-forward to' : 'as commit'
      return {
        summary: `merged ${route} ${how} ${abbreviateHash(after.commit ?? '')}: ${merged.totals}`,
        data: {state: 'merged', commit: after.commit, conflicts: [], files: merged.files},
        content: merged.listing,
        diff: merged.text,
      }
    },
  }
  const outlook = trial?.conflicts.length
    ? `It will stop with conflicts in ${count(trial.conflicts.length, 'file')}.\n`
    : ''
  return {
    title: `merge ${route}${repository.whereabouts}: ${diff.totals}`,
    preview: `${await listCommits(repository, ours, theirs)}${outlook}\n${diff.text}`,
    subjects,
    substance: [head.branch, ours, theirs],
    run: () => performWrite(repository, write, context),
  }
}

async function findBase(repository: Repository, ours: string, theirs: string, ref: string): Promise<string> {
  const base = await repository.tryText(['merge-base', ours, theirs])
  if (base !== undefined) return base.trim()
  const hint = repository.layout.isShallow
    ? 'This is a shallow clone. Ask the user to fetch more of it.'
    : 'Check the ref.'
  throw new ToolError('invalid_input', `${quoteClipped(ref)} has no history in common with HEAD`, hint)
}

async function refuseIfStaged(repository: Repository): Promise<void> {
  const {staged, intended} = await findUncommitted(repository)
  if (staged.length + intended.length === 0) return
  const message = `A merge needs an index with nothing staged or meant to be added, but it has ${repository.listNames([...staged, ...intended])}`
  throw new ToolError('conflict', message, 'Nothing was done. Commit them first, or ask the user to unstage them.')
}

async function listCommits(repository: Repository, ours: string | null, theirs: string): Promise<string> {
  const range = [theirs, ...(ours ? [`^${ours}`] : []), '--']
  const total = Number(await repository.text(['rev-list', '--count', ...range]))
  const latest = await repository.text([
    'log',
    '--no-notes',
    `--max-count=${MAX_COMMITS_LISTED}`,
    '--format=%h %s',
    ...range,
  ])
  return `It brings ${count(total, 'commit')}${total > MAX_COMMITS_LISTED ? ', the latest of them' : ''}:\n${indented(latest)}`
}

async function reportPending(
  repository: Repository,
  route: string,
  {how, output}: GitEnding,
): Promise<Omit<Report, 'diff'>> {
  const {total, conflicts, text} = await reportConflicts(repository)
  if (total > 0) {
    return {
      summary: `began to merge ${route}: ${count(total, 'file is', 'files are')} in conflict`,
      data: {state: 'conflicted', commit: null, conflicts},
      content: text,
      output: output.replace(REDUNDANT_CONFLICT_LINES, '').trim(),
    }
  }
  const hasFailed = how === 'failed'
  return {
    summary: `merged ${route} without conflicts, but ${hasFailed ? 'git or a hook refused' : "git's config leaves out"} the commit`,
    data: {state: 'uncommitted', commit: null, conflicts},
    content: 'The merge is in progress. Conclude it with git_commit, or call git_merge with action abort.\n',
    outcome: hasFailed ? 'failed' : 'done',
  }
}
