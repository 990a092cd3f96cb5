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

export interface PathChange {
  path: string
  change: ChangeKind
  /** Of a rename or a copy. */
  from?: string
}

/** From one of git's status letters. */
export const changeKind = (letter: string): ChangeKind => KINDS[letter as keyof typeof KINDS] ?? 'modified'

export const changeLine = ({path, change, from}: PathChange): string =>
  `${change} ${from === undefined ? '' : `${inline(from)} -> `}${inline(path)}`
