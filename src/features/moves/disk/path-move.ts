import {isWithin} from '../../../base/paths.ts'

/** Both paths are absolute and real, but for a link at their end. */
export interface PathMove {
  from: string
  to: string
  isFolder: boolean
}

/** Where a path lies once the move is made. */
export const afterMove = ({from, to}: PathMove, path: string): string =>
  isWithin(from, path) ? to + path.slice(from.length) : path

/** Where a path of the moved tree lies until then. */
export const beforeMove = ({from, to}: PathMove, path: string): string =>
  isWithin(to, path) ? from + path.slice(to.length) : path
