// Looks at places that may be missing or closed, as any entry of PATH may be. None of these throws.
import {type Dirent, readdirSync, type Stats, statSync} from 'node:fs'
import {entryAt} from './paths.ts'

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
