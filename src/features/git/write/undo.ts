// The part of an undo that lies in repositories. The inverse of each step is played on a `RepositoryModel`, the latest
// first, and must find there what that step had left. The files are taken back as those of any other change are.

import {ToolError} from '../../../base/errors.ts'
import {inline} from '../../../base/wording.ts'
import {
  type BranchStep,
  type GitChange,
  type GitState,
  type GitStep,
  type HeadStep,
  invertGitStep,
} from '../../../services/changes/git-steps.ts'
import type {StoredChange} from '../../../services/changes/journal.ts'
import {listBranches} from '../branches.ts'
import {GITLINK} from '../change.ts'
import {type GitContext, openRepository, type Repository} from '../repository.ts'
import {abbreviateHash} from '../revisions.ts'
import type {WriteContext} from './context.ts'
import {followInEmacs} from './follow.ts'
import {differingNames, INDEX_TAGS, keepNames, nameOfEntry} from './index-entries.ts'
import {type PlacedStep, replay} from './replay.ts'
import {branchName, describeHead, findRemoteWith, isAncestor, readState, refuseIfBusy, tipOf} from './state.ts'

/** Why a step cannot be taken back, and what to do instead. */
class GitObstacle extends Error {
  constructor(
    problem: string,
    readonly remedy: string,
  ) {
    super(problem)
  }
}

const REMEDIES: Record<GitStep['action'], string> = {
  commit: 'To take its work out, edit the files or call git_restore with an older ref, and commit that.',
  merge: 'While the merge is in progress, git_merge can abort it. Otherwise ask the user.',
  'fast-forward': 'Ask the user to reset the branch.',
  switch: 'git_branch can switch back.',
  abort: 'git_merge can start the merge anew.',
  branch: 'It does no harm to leave a branch. Only the user can delete one.',
}

/** The changes have the latest first. `outcome` ends the message of an error. */
export async function planGitUndo(changes: StoredChange[], outcome: string, context: WriteContext): Promise<GitChange> {
  const models = new Map<string, RepositoryModel>()
  const steps: PlacedStep[] = []
  for (const [index, {entry}] of changes.entries()) {
    for (const step of entry.git?.toReversed() ?? []) {
      try {
        const model = models.get(step.repository) ?? (await RepositoryModel.open(step.repository, context))
        models.set(step.repository, model)
        steps.push({repository: model.repository, step: await model.play(invertGitStep(step))})
      } catch (error) {
        if (!(error instanceof GitObstacle)) throw error
        const later = changes[index - 1]?.entry.id
        const rest = later
          ? `To undo the changes after it, pass ${later} as since.`
          : 'Other changes can be undone by their ids.'
        const which = changes.length > 1 ? ` (change ${entry.id})` : ''
        throw new ToolError('conflict', `${error.message}${which}, so ${outcome}`, `${error.remedy} ${rest}`)
      }
    }
  }
  return {
    steps: steps.map(({step}) => step),
    subjects: [...models.keys()].map((value) => ({kind: 'path', value})),
    preview: steps.map(({repository, step}) => `git${repository.whereabouts}: ${describeStep(step)}\n`).join(''),
    async apply() {
      const revert = await replay(steps)
      for (const {repository} of models.values()) await followInEmacs(repository, [], context)
      return revert
    },
  }
}

function describeStep(step: GitStep): string {
  if (step.action === 'branch')
    return `${step.after === null ? 'delete' : 'create'} the branch ${branchName(step.branch)}`
  const {action, before, after} = step
  const [from, to] = [before, after].map(({commit}) => (commit === null ? 'no commit' : abbreviateHash(commit)))
  if (before.branch !== after.branch) return `switch from ${describeHead(before)} to ${describeHead(after)}`
  const moves =
    from === to ? [] : [`move ${after.branch === null ? 'HEAD' : describeHead(after)} from ${from} to ${to}`]
  if (action === 'commit') moves.push('with the index as it was then')
  if (after.merge) moves.push('go back into the merge')
  else if (before.merge) moves.push('end the merge in progress')
  return moves.join(', ')
}

class RepositoryModel {
  #state: GitState
  /** The branches that earlier steps have moved, made or removed. */
  readonly #tips = new Map<string, string | null>()

  private constructor(readonly repository: Repository) {
    this.#state = readState(repository)
  }

  static async open(top: string, context: GitContext): Promise<RepositoryModel> {
    const {repository} = await openRepository({path: context.boundary.admit(top)}, context)
    if (repository.layout.top !== top)
      throw new GitObstacle(`The repository at ${inline(top)} is gone`, 'Tell the user.')
    await refuseIfBusy(repository, {mayBeMerging: true})
    return new RepositoryModel(repository)
  }

  /** Returns the step as it can be carried out. */
  async play(step: GitStep): Promise<GitStep> {
    const problem = await (step.action === 'branch' ? this.#findBranchProblem(step) : this.#findHeadProblem(step))
    if (problem) throw new GitObstacle(problem, REMEDIES[step.action])
    if (step.action === 'branch') {
      this.#tips.set(step.branch, step.after)
      return step
    }
    const fitted = await this.#fitToIndex(step)
    const {before, after} = fitted
    const names = differingNames(before.index, after.index)
    this.#state = {...after, index: [...keepNames(this.#state, (name) => !names.has(name)).index, ...after.index]}
    if (after.branch !== null) this.#tips.set(after.branch, after.commit)
    return fitted
  }

  async #findBranchProblem({branch, before, after}: BranchStep): Promise<string | undefined> {
    const name = branchName(branch)
    const tip = this.#tipOf(branch)
    if (tip !== before) return tip === null ? `The branch ${name} is gone` : `The branch ${name} has changed since`
    if (this.#state.branch === branch) return `The branch ${name} is checked out`
    return this.#findLostCommit(after) ?? this.#findOtherWorkTree(branch)
  }

  async #findHeadProblem({action, before, after, isFinalBecause}: HeadStep): Promise<string | undefined> {
    const now = this.#state
    if (isFinalBecause) return `The journal does not have its files, as ${isFinalBecause}`
    if (now.branch !== before.branch) return `HEAD is now on ${describeHead(now)}, not on ${describeHead(before)}`
    if (now.commit !== before.commit)
      return `Commit ${abbreviateHash(before.commit ?? '')} is no longer the tip of ${describeHead(now)}`
    if (now.merge?.heads !== before.merge?.heads) return now.merge ? 'A merge is in progress' : 'That merge has ended'
    const lost = this.#findLostCommit(after.commit)
    if (lost) return lost
    if (after.branch !== before.branch) {
      if (after.branch === null) return undefined
      if (this.#tipOf(after.branch) !== after.commit) return `The branch ${describeHead(after)} has changed since`
      return this.#findOtherWorkTree(after.branch)
    }
    // A fast-forward has made no commit, and a redo drops none.
    if (action === 'fast-forward' || before.commit === null) return undefined
    if (after.commit !== null && (await isAncestor(this.repository, before.commit, after.commit))) return undefined
    const remote = await findRemoteWith(this.repository, before.commit)
    return remote && `Commit ${abbreviateHash(before.commit)} is pushed, as ${remote} has it`
  }

  #tipOf(branch: string): string | null {
    return this.#tips.has(branch) ? (this.#tips.get(branch) ?? null) : tipOf(this.repository, branch)
  }

  #findLostCommit(commit: string | null): string | undefined {
    return commit === null || tipOf(this.repository, commit)
      ? undefined
      : `Git no longer has commit ${abbreviateHash(commit)}`
  }

  async #findOtherWorkTree(branch: string): Promise<string | undefined> {
    const name = branchName(branch)
    const listed = (await listBranches(this.repository)).find((each) => !each.remote && each.name === name)
    return listed?.work_tree && !listed.current
      ? `The branch ${name} is checked out at ${inline(listed.work_tree)}`
      : undefined
  }

  /** What the user has staged since a commit stays. Any other step needs its entries as it has left them. */
  async #fitToIndex(step: HeadStep): Promise<HeadStep> {
    const {action, before, after} = step
    const names = differingNames(before.index, after.index)
    const restaged = differingNames(keepNames(this.#state, (name) => names.has(name)).index, before.index)
    const lost = await this.#findLostEntries(after)
    const kept = new Set([...restaged, ...lost])
    if (kept.size === 0) return step
    const shown = this.repository.listNames([...kept].map((name) => name.replace(/^"|"$/g, '')))
    const problem =
      lost.length > 0 ? `Git no longer has what was staged for ${shown}` : `The index has changed since for ${shown}`
    if (action !== 'commit') throw new GitObstacle(problem, REMEDIES[action])
    this.repository.context.warn(`${problem}, and stays as it is there.`)
    const trim = (state: GitState): GitState => keepNames(state, (name) => !kept.has(name))
    return {...step, before: trim(before), after: trim(after)}
  }

  /** Git prunes what was only ever staged, after two weeks. */
  async #findLostEntries({index}: GitState): Promise<string[]> {
    const lines = index.filter((line) => !line.startsWith(INDEX_TAGS.intentToAdd) && line.split(' ')[1] !== GITLINK)
    const input = lines.map((line) => `${line.split(' ')[2]}\n`).join('')
    const answers = (await this.repository.text(['cat-file', '--batch-check'], {input})).split('\n')
    return lines.filter((_, place) => answers[place]?.endsWith(' missing')).map(nameOfEntry)
  }
}
