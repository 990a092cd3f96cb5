// How the write path names an absolute path to the caller.
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'

/** For a sentence, or a line of a preview. */
export const showInline = (path: string, boundary: Boundary): string => inline(boundary.show(path))

export const toNamedPath = (real: string, boundary: Boundary): NamedPath => ({real, shown: boundary.show(real)})
