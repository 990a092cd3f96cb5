import {mkdirSync, statSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import {systemCode, ToolError} from './errors.ts'
import {inline} from './wording.ts'

/**
 * Makes a folder, and any missing above it, for this user alone. Node's `recursive` never returns where a folder that
 * exists answers ENOENT, as /proc does.
 */
export function makePrivateFolder(folder: string): void {
  const existing = statSync(folder, {throwIfNoEntry: false})
  if (existing?.isDirectory()) return
  // Node reads such a name from the environment with U+FFFD, and would make a look-alike of it.
  if (basename(folder).includes('\ufffd'))
    throw new ToolError(
      'failed',
      `The name of ${inline(folder)} is not UTF-8`,
      'Ask the user to rename it, as with convmv.',
    )
  if (!existing) makePrivateFolder(dirname(folder))
  try {
    mkdirSync(folder, {mode: 0o700})
  } catch (error) {
    const isMadeMeanwhile = systemCode(error) === 'EEXIST' && statSync(folder).isDirectory()
    if (!isMadeMeanwhile) throw error
  }
}
