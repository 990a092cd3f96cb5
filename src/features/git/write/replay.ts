// Carries out steps of the journal on refs and the index alone. No hook runs, and no filter.

import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {type BranchStep, type GitState, type GitStep, invertGitStep} from '../../../services/changes/git-steps.ts'
import type {Repository} from '../repository.ts'
import {INDEX_TAGS, nameOfEntry} from './index-entries.ts'
import {branchName, MERGE_FILES} from './state.ts'

export interface PlacedStep {
  repository: Repository
  step: GitStep
}

type Reversal = () => Promise<void>

const REFLOG = ['-m', 'gtools: undo']

/** All of the steps or none. Returns the way back. */
export async function replay(steps: PlacedStep[]): Promise<Reversal> {
  const undos: Reversal[] = []
  const undoAll: Reversal = async () => {
    for (const undo of undos.toReversed()) await undo()
  }
  try {
    for (const {repository, step} of steps) {
      if (step.action === 'branch') {
        await moveBranch(repository, step)
        undos.push(() => moveBranch(repository, invertGitStep(step)))
        continue
      }
      for (const move of [moveIndex, moveHead, moveMerge]) {
        await move(repository, step.before, step.after)
        undos.push(() => move(repository, step.after, step.before))
      }
    }
  } catch (error) {
    await undoAll()
    throw error
  }
  return undoAll
}

async function moveBranch(repository: Repository, {branch, upstream, after}: BranchStep): Promise<void> {
  const name = branchName(branch)
  await repository.text(['branch', ...(after === null ? ['-D', '--', name] : ['--no-track', '--', name, after])])
  if (after !== null && upstream) await repository.tryText(['branch', `--set-upstream-to=${upstream}`, '--', name])
}

async function moveIndex(repository: Repository, from: GitState, to: GitState): Promise<void> {
  if (from.index.length + to.index.length === 0) return
  const asInput = (lines: string[]) => ({input: lines.map((line) => `${line}\n`).join('')})
  const namesTagged = (tag: string): string[] => to.index.filter((line) => line.startsWith(tag)).map(nameOfEntry)
  // An entry with the mode 0 removes its name, in every stage.
  const removals = from.index.map((line) => line.replace(/^\S+ \d+ (\w+) \d/, '0 $1 0'))
  const entries = to.index.filter((line) => !line.startsWith(INDEX_TAGS.intentToAdd)).map((line) => line.slice(2))
  await repository.text(['update-index', '--index-info'], asInput([...removals, ...entries]))

  const skipped = namesTagged(INDEX_TAGS.skipWorkTree)
  if (skipped.length > 0) await repository.text(['update-index', '--skip-worktree', '--stdin'], asInput(skipped))
  // This fails for a file that is gone by now, which is then rightly not to be added.
  const intend = ['--literal-pathspecs', 'add', '--intent-to-add', '--force', '--pathspec-from-file=-']
  for (const name of namesTagged(INDEX_TAGS.intentToAdd)) await repository.tryText(intend, asInput([name]))
}

/** With the former commit as its last word, update-ref refuses if that has moved meanwhile. */
async function moveHead(repository: Repository, from: GitState, to: GitState): Promise<void> {
  if (to.branch === null)
    await repository.text(['update-ref', ...REFLOG, '--no-deref', 'HEAD', to.commit ?? '', from.commit ?? ''])
  else if (to.branch !== from.branch) await repository.text(['symbolic-ref', ...REFLOG, 'HEAD', to.branch])
  else if (to.commit === from.commit) return
  else if (to.commit === null) await repository.text(['update-ref', '-d', to.branch, from.commit ?? ''])
  else await repository.text(['update-ref', ...REFLOG, to.branch, to.commit, from.commit ?? ''])
}

async function moveMerge(repository: Repository, from: GitState, {merge}: GitState): Promise<void> {
  if (from.merge) await repository.text(['merge', '--quit'])
  if (!merge) return
  for (const part of ['message', 'mode', 'heads'] as const)
    writeFileSync(join(repository.layout.gitFolder, MERGE_FILES[part]), merge[part])
}
