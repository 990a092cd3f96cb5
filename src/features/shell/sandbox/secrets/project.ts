// What to cover in the project. Its dependencies are often ten times its own files and seldom change, so what was found
// among them is good until one of their folders has other entries.
import type {ShellContext} from '../../context.ts'
import {findMounts, type Mounts, type MountTests} from './find-mounts.ts'
import {areCurrent, type PlaceStamp, StoredRecord, stampPlace} from './records.ts'

const DEPENDENCY_FOLDER = /\/(node_modules|site-packages|target)$/

interface DependencyMounts {
  fingerprint: string
  stamps: PlaceStamp[]
  mounts: Mounts
}

type ProjectContext = Pick<ShellContext, 'boundary' | 'folders' | 'signal' | 'warn'>

/** `fingerprint` changes when the patterns of secrets do. */
export async function findProjectMounts(
  project: string,
  {fingerprint, ...tests}: Pick<MountTests, 'keySearch' | 'staysReadOnly'> & {fingerprint: string},
  context: ProjectContext,
): Promise<Mounts> {
  // What stays read-only depends on much that no stamp tells.
  if (tests.staysReadOnly) return findMounts(project, tests, context)
  const found = await findMounts(project, {...tests, isSkipped: (path) => DEPENDENCY_FOLDER.test(path)}, context)
  for (const folder of found.skipped) {
    const inside = await findDependencyMounts(folder, fingerprint, context)
    for (const kind of ['hidden', 'repositories', 'objects', 'kept', 'virtualenvs'] as const)
      found[kind].push(...inside[kind])
  }
  return found
}

async function findDependencyMounts(top: string, fingerprint: string, context: ProjectContext): Promise<Mounts> {
  const record = new StoredRecord<DependencyMounts>(context.folders, 'dependencies', top)
  const known = record.read()
  if (known?.fingerprint === fingerprint && areCurrent(known.stamps)) return known.mounts

  const stamps = [stampPlace(top)]
  let hasWarned = false
  const warn = (message: string): void => {
    hasWarned = true
    context.warn(message)
  }
  const onEntry: MountTests['onEntry'] = (path, entry) => {
    if (entry.isDirectory() || context.boundary.secrets.needsPublicContent(path)) stamps.push(stampPlace(path))
  }
  const mounts = await findMounts(top, {onEntry}, {...context, warn})
  if (!hasWarned) record.tryToWrite({fingerprint, stamps, mounts})
  return mounts
}
