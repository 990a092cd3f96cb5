// What a change has done to a repository's refs and index. What git has done to the work tree is in ordinary steps.
// The journal stores these as they are: see docs/undo.md.
import type {Subject} from '../access/rules.ts'

/** The files that git keeps while a merge waits for its commit. */
export interface PendingMerge {
  heads: string
  message: string
  mode: string
}

export interface GitState {
  /** A full ref. Null when HEAD is detached. */
  branch: string | null
  /** Null before the first commit. */
  commit: string | null
  merge: PendingMerge | null
  /** Lines as `git ls-files --stage -t` prints them. A step has only those of the names that it changes. */
  index: string[]
}

export interface HeadStep {
  action: 'commit' | 'switch' | 'merge' | 'fast-forward' | 'abort'
  /** The top of its work tree. */
  repository: string
  before: GitState
  after: GitState
  /** Why the journal lacks what an undo would need. */
  isFinalBecause?: string
}

/** Makes a branch, or removes one. */
export interface BranchStep {
  action: 'branch'
  repository: string
  /** These two are full refs. */
  branch: string
  upstream?: string
  /** Its commit. Null where there is no such branch. */
  before: string | null
  after: string | null
}

export type GitStep = HeadStep | BranchStep

export const invertGitStep = <Step extends GitStep>(step: Step): Step => ({
  ...step,
  before: step.after,
  after: step.before,
})

/** The part of a proposal that lies in repositories. */
export interface GitChange {
  steps: GitStep[]
  subjects: Subject[]
  /** A line for each step. */
  preview: string
  /** Carries out all of the steps or none, and returns the way back. */
  apply(): Promise<() => Promise<void>>
}
