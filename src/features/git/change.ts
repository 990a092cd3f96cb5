import {inline} from '../../base/wording.ts'

const KINDS = {
  A: 'added',
  M: 'modified',
  D: 'deleted',
  R: 'renamed',
  C: 'copied',
  T: 'type changed',
  U: 'conflicted',
} as const

export type ChangeKind = (typeof KINDS)[keyof typeof KINDS] | 'untracked'

/** In git's words and order. */
export const SUBMODULE_STATES = ['new commits', 'modified content', 'untracked content'] as const

export type SubmoduleState = (typeof SUBMODULE_STATES)[number]

export interface PathChange {
  path: string
  change: ChangeKind
  /** The former path of a file that was renamed or copied. */
  from?: string
  /** Only a submodule has this. It is empty for one that was just added, moved or deleted. */
  submodule?: SubmoduleState[]
}

/** From one of git's status letters. */
export const changeKind = (letter: string): ChangeKind => KINDS[letter as keyof typeof KINDS] ?? 'modified'

/** What git's status letter says of a submodule. */
export const submoduleStates = (letter: string): SubmoduleState[] => (letter === 'M' ? ['new commits'] : [])

/** The mode that git gives a submodule. */
export const GITLINK = '160000'

export function changeLine({path, change, from, submodule}: PathChange): string {
  const line = `${change} ${from === undefined ? '' : `${inline(from)} -> `}${inline(path)}`
  if (!submodule) return line
  return submodule.length === 0 ? `${line} (submodule)` : `${line} (submodule: ${submodule.join(', ')})`
}
