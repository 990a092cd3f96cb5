// A mount lets through all that lies under it. This finds what must be covered again.
import {type Dirent, readdirSync} from 'node:fs'
import {asPrefix, entryAt} from '../core/confine/paths.ts'
import {ToolError} from '../core/errors.ts'
import type {Context} from '../core/tool.ts'
import {inline} from '../core/wording.ts'
import {holdsPrivateKey} from '../text/file.ts'

const MAX_ENTRIES = 500_000

/** In these, files are known by their names alone, as to open each would take seconds. */
const OF_OTHERS = /\/(\.git|node_modules|site-packages|target|\.cache)\//

export interface Survey {
  /** Secrets, and sockets and pipes, which a read-only mount does not close. */
  hidden: string[]
  /** Each `.git`. */
  repositories: string[]
  /** What `isKept` has chosen, without what lies in it. */
  kept: string[]
}

interface Tests {
  isPrivate?(path: string): boolean
  isKept?(path: string): boolean
}

export async function survey(top: string, {isPrivate, isKept}: Tests, context: Context): Promise<Survey> {
  const found: Survey = {hidden: [], repositories: [], kept: []}
  const folders = [{path: top, isKept: false}]
  let entries = 0
  for (let folder = folders.pop(); folder; folder = folders.pop()) {
    const prefix = asPrefix(folder.path)
    const listed = entriesOf(folder.path)
    if (!listed) found.hidden.push(folder.path)
    for (const entry of listed ?? []) {
      if (++entries % 5000 === 0) await pause(entries, top, context)
      const path = prefix + entry.name
      if (entry.isSymbolicLink()) continue
      if (mustHide(path, entry, context) || isPrivate?.(path)) {
        found.hidden.push(path)
        continue
      }
      const isGit = entry.name === '.git'
      const keeps = !folder.isKept && (isGit || isKept?.(path) === true)
      if (isGit) found.repositories.push(path)
      if (keeps) found.kept.push(path)
      if (entry.isDirectory() && !path.endsWith('/.git/objects')) folders.push({path, isKept: folder.isKept || keeps})
    }
  }
  return found
}

function mustHide(path: string, entry: Dirent, context: Context): boolean {
  if (!entry.isFile() && !entry.isDirectory()) return true
  return (
    context.boundary.secrets.has(path) || (entry.isFile() && !OF_OTHERS.test(path) && holdsPrivateKey(path, context))
  )
}

/** Undefined if it cannot be listed, or has a name that is not UTF-8, which no mount could name. */
function entriesOf(folder: string): Dirent[] | undefined {
  try {
    const entries = readdirSync(folder, {withFileTypes: true})
    return entries.some(
      (entry) => entry.name.includes('\ufffd') && !entry.isFile() && !entryAt(`${folder}/${entry.name}`),
    )
      ? undefined
      : entries
  } catch {
    return undefined
  }
}

async function pause(entries: number, top: string, {signal, boundary}: Context): Promise<void> {
  if (entries > MAX_ENTRIES)
    throw new ToolError(
      'too_large',
      `${inline(boundary.show(top))} has too many files to be checked for secrets`,
      'Pass a smaller folder as path.',
    )
  await new Promise(setImmediate)
  signal.throwIfAborted()
}
