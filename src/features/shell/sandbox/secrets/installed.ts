// What to cover in installed software. Most of that is libraries, which anybody can download, and where only the user's
// own patterns count. It seldom changes, so what was found is good until one of the folders has other entries.
import {basename} from 'node:path'
import {checkDeadline} from '../../../../base/deadline.ts'
import {tryToList} from '../../../../base/entries.ts'
import {FolderWalk} from '../../../../base/walk.ts'
import {holdsPrivateKey} from '../../../../services/text/file.ts'
import type {ShellContext} from '../../context.ts'
import {SCANNED_BYTES} from './key-search.ts'
import type {OwnSecrets} from './own-secrets.ts'
import {areCurrent, type PlaceStamp, StoredRecord, stampPlace} from './records.ts'

const LIBRARY_FOLDER = /^(lib(32|64)?|include|share|man|pkgs?|node_modules|site-packages|jmods|Cellar|Homebrew)$/

/** Where installers keep tokens and the variables of an environment. A history may hold anything. */
export const INSTALLER_SECRET =
  /\/(npmrc|pip\.conf|\.?condarc|\.mambarc|credentials(\.\w+)?|conda-meta\/state|activate\.d\/env_vars\.\w+|\.git)$/

export interface InstalledTree {
  top: string
  /** `downloaded` is all libraries. So is `system`, which is too large to be searched for names without a place. */
  kind: 'installed' | 'downloaded' | 'system'
}

interface InstalledSecrets {
  fingerprint: string
  stamps: PlaceStamp[]
  hidden: string[]
}

type InstalledContext = Pick<ShellContext, 'boundary' | 'folders' | 'signal'>

export async function findInstalledSecrets(
  tree: InstalledTree,
  own: OwnSecrets,
  context: InstalledContext,
): Promise<string[]> {
  if (startsInLibrary(tree) && !mayHoldOwnSecrets(tree.top, tree, own)) return []
  const record = new StoredRecord<InstalledSecrets>(context.folders, 'installed', `${tree.kind} ${tree.top}`)
  const known = record.read()
  if (known?.fingerprint === own.fingerprint && areCurrent(known.stamps)) return known.hidden
  const findings = await searchTree(tree, own, context)
  record.tryToWrite(findings)
  return findings.hidden
}

const startsInLibrary = ({top, kind}: InstalledTree): boolean =>
  kind !== 'installed' || LIBRARY_FOLDER.test(basename(top))

const mayHoldOwnSecrets = (folder: string, {kind}: InstalledTree, own: OwnSecrets): boolean =>
  (kind !== 'system' && own.mayBeAnywhere) || own.leadsInto(folder)

async function searchTree(
  tree: InstalledTree,
  own: OwnSecrets,
  {boundary, signal}: InstalledContext,
): Promise<InstalledSecrets> {
  const findings: InstalledSecrets = {fingerprint: own.fingerprint, stamps: [], hidden: []}
  const walk = new FolderWalk(tree.top, (folder) => {
    findings.stamps.push(stampPlace(folder))
    return tryToList(folder)
  })
  // While the walk is inside a library, this is that folder's depth.
  let libraryDepth = startsInLibrary(tree) ? 0 : Number.POSITIVE_INFINITY
  for (const {path, entry, depth} of walk) {
    if (depth <= libraryDepth) libraryDepth = Number.POSITIVE_INFINITY
    if (entry.isSymbolicLink()) continue
    const isSecret = (): boolean =>
      boundary.secrets.has(path) ||
      (INSTALLER_SECRET.test(path) && !boundary.secrets.excepts(path)) ||
      (entry.isFile() ? holdsPrivateKey(path, boundary, SCANNED_BYTES) : !entry.isDirectory())
    if (own.has(path) || (depth < libraryDepth && isSecret())) findings.hidden.push(path)
    else if (entry.isDirectory()) {
      await checkDeadline(signal)
      if (depth < libraryDepth && LIBRARY_FOLDER.test(entry.name)) libraryDepth = depth
      if (depth < libraryDepth || mayHoldOwnSecrets(path, tree, own)) walk.enter(path)
    }
  }
  return findings
}
