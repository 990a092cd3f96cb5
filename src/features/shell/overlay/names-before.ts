// An upper folder does not tell a new file from the copy of one that the user has removed meanwhile. So the project's
// names are noted before a command whose changes may be applied.
import {existsSync, readFileSync, writeFileSync} from 'node:fs'
import {checkDeadline} from '../../../base/deadline.ts'
import {tryToList} from '../../../base/entries.ts'
import {FolderWalk} from '../../../base/walk.ts'
import {namesFileOf} from './mount.ts'
import type {WrittenEntry} from './upper.ts'

/** Nobody renames files in these by hand, and they can be huge. */
const PASSED_OVER = ['.git', 'node_modules', 'site-packages', 'target']

export async function noteNames(project: string, home: string, signal: AbortSignal): Promise<void> {
  const names: string[] = []
  const walk = new FolderWalk(project, tryToList)
  for (const {path, entry} of walk) {
    await checkDeadline(signal)
    names.push(path.slice(project.length + 1))
    if (entry.isDirectory() && !PASSED_OVER.includes(entry.name)) walk.enter(path)
  }
  writeFileSync(namesFileOf(home), names.join('\0'), {mode: 0o600})
}

/** The entries, where `real` also counts what the project had when the command started. */
export function withNamesBefore(written: WrittenEntry[], home: string): WrittenEntry[] {
  const names = new Set(existsSync(namesFileOf(home)) ? readFileSync(namesFileOf(home), 'utf8').split('\0') : [])
  return written.map((entry) => (entry.real === 'nothing' && names.has(entry.name) ? {...entry, real: 'other'} : entry))
}
