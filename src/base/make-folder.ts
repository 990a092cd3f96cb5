import {mkdirSync, statSync} from 'node:fs'
import {dirname} from 'node:path'
import {systemCode} from './errors.ts'

/**
 * Makes a folder, and any missing above it, for this user alone. Node's `recursive` never returns where a folder that
 * exists answers ENOENT, as /proc does.
 */
export function makePrivateFolder(folder: string): void {
  const existing = statSync(folder, {throwIfNoEntry: false})
  if (existing?.isDirectory()) return
  if (!existing) makePrivateFolder(dirname(folder))
  try {
    mkdirSync(folder, {mode: 0o700})
  } catch (error) {
    const isMadeMeanwhile = systemCode(error) === 'EEXIST' && statSync(folder).isDirectory()
    if (!isMadeMeanwhile) throw error
  }
}
