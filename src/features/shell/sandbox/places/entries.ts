// Looks at places that may be missing or closed, as any entry of PATH may be. None of these throws.
import {type Dirent, readdirSync, type Stats, statSync} from 'node:fs'
import {entryAt, isWithin} from '../../../../base/paths.ts'
import {readPart} from '../../../../services/text/file.ts'

export function tryEntryAt(path: string): Stats | undefined {
  try {
    return entryAt(path)
  } catch {
    return undefined
  }
}

/** The same, but a link is followed. */
export function tryTargetAt(path: string): Stats | undefined {
  try {
    return statSync(path, {throwIfNoEntry: false})
  } catch {
    return undefined
  }
}

export function tryToList(folder: string): Dirent[] {
  try {
    return tryTargetAt(folder)?.isDirectory() ? readdirSync(folder, {withFileTypes: true}) : []
  } catch {
    return []
  }
}

/** The start of a file, or nothing. The path must be real. */
export function tryToReadStart(file: string, bytes: number): string {
  try {
    return tryEntryAt(file)?.isFile() ? readPart(file, 0, bytes).bytes.toString() : ''
  } catch {
    return ''
  }
}

/** It is asked thousands of times in each call, and `startsWith` mostly spares `isWithin` its new string. */
export const liesInAny = (folders: string[], path: string): boolean =>
  folders.some((folder) => path.startsWith(folder) && isWithin(folder, path))

/** Without those that lie in another. */
export function outermost(paths: string[]): string[] {
  const unique = [...new Set(paths)]
  return unique.filter(
    (path) => !unique.some((other) => other !== path && path.startsWith(other) && isWithin(other, path)),
  )
}
