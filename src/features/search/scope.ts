import type {Warn} from '../../base/answer.ts'
import {asPrefix} from '../../base/paths.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {clip, count} from '../../base/wording.ts'
import type {ReadContext} from '../../services/text/file.ts'

/** What a search needs of a call. Each function takes the part that it uses. */
export interface SearchContext extends ReadContext, Pick<Surroundings, 'env' | 'folders'> {
  softDeadline: AbortSignal
}

/** The part of a tree that a walk covers. Links are not followed, and `.git` is never entered. */
export interface Scope {
  folder: string
  hidden: boolean
  /** Whether to cover what ignore files exclude. */
  ignored: boolean
}

const HIDDEN = /^\.|\/\./
const IN_GIT_FOLDER = /(?:^|\/)\.git(?:\/|$)/

export const absoluteIn = ({folder}: Scope, relative: string): string => asPrefix(folder) + relative

/** The programs each have their own idea of a hidden file, so their answers all pass this one test. */
export const isVisibleIn = ({hidden}: Scope, relative: string): boolean =>
  !(hidden ? IN_GIT_FOLDER : HIDDEN).test(relative)

export const withoutDot = (path: string): string => (path.startsWith('./') ? path.slice(2) : path)

/** For the summary of an empty answer: where else it could be. */
export function describeUncovered({hidden, ignored}: Scope): string {
  const kinds = [!hidden && 'hidden', !ignored && 'ignored'].filter(Boolean)
  return kinds.length === 0 ? '' : `, ${kinds.join(' and ')} files aside`
}

/** A walk goes on past what it cannot read, and reports each such path on a line of its own. */
export function warnOfUnreadable(stderr: string, warn: Warn): void {
  const [first, ...others] = stderr.split('\n').filter(Boolean).sort()
  if (first === undefined) return
  const rest = others.length > 0 ? `, and ${count(others.length, 'other')}` : ''
  warn(`Not everything could be read: ${clip(first.replace(/^(\[fd error\]|\S*(rg|find)|error): /, ''), 200)}${rest}.`)
}
