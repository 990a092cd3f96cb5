import {tryRealPath} from '../../base/paths.ts'
import type {Boundary} from '../access/boundary.ts'

/** Whether a model may learn of a file that Emacs has named. It must not be a secret under either of its names. */
export function isWithinReach(file: string, boundary: Boundary): boolean {
  const real = tryRealPath(file)
  return boundary.contains(real) && !boundary.secrets.has(real) && !boundary.secrets.has(file)
}
