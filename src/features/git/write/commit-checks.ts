// What must never get into a commit: secrets, and the markers of a conflict.
import {ToolError} from '../../../base/errors.ts'
import {entryAt} from '../../../base/paths.ts'
import {count, inline, listSome} from '../../../base/wording.ts'
import {isPublicFile} from '../../../services/access/public-content.ts'
import {holdsPrivateKey} from '../../../services/text/file.ts'
import {scanBlobs} from '../blob-scan.ts'
import type {Repository} from '../repository.ts'
import {refuseMarkers} from './markers.ts'
import type {Staged} from './scratch-index.ts'
import {type Head, mergedCommits} from './state.ts'
import {isFile, MODES, namesOf, readTreeChanges, type TreeChange} from './tree-changes.ts'

const SECRET_HINT =
  'Name only the other files. The user can commit a secret themselves, or open it to tools with secrets.allow in the config.'

/** Judges files as they are on disk. To remove a secret from git is fine. */
export function refuseSecretFiles(repository: Repository, names: string[]): void {
  const {boundary} = repository.context
  const paths = names.map((name) => repository.pathOf(name)).filter((path) => entryAt(path)?.isFile())
  refuseSecrets(
    repository,
    paths.filter((path) => boundary.secrets.hasVersion(path, () => isPublicFile(path))),
    paths.filter((path) => holdsPrivateKey(path, boundary)),
  )
}

/** No answer has the name of a file that is secret by its name. */
function refuseSecrets({context}: Repository, byName: string[], withKeys: string[]): void {
  if (byName.length > 0) {
    const message = `The commit would have ${count(new Set(byName).size, 'secret file')} (keys, .env and the like)`
    throw new ToolError('denied', message, SECRET_HINT)
  }
  if (withKeys.length === 0) return
  const names = listSome([...new Set(withKeys)].map((path) => inline(context.boundary.show(path))))
  throw new ToolError('denied', `The commit would have a private key, in ${names}`, SECRET_HINT)
}

/** `changes` lead from HEAD to the tree. What a merge takes unchanged from the other side is committed already. */
export async function checkCommitContent(
  repository: Repository,
  head: Head,
  staged: Staged,
  changes: TreeChange[],
): Promise<void> {
  let own = changes.filter(({mode}) => mode !== MODES.none && mode !== MODES.submodule)
  for (const commit of mergedCommits(head)) {
    const differing = new Set(namesOf(await readTreeChanges(repository, commit, staged.tree)))
    own = own.filter(({name}) => differing.has(name))
  }
  await refuseSecretBlobs(repository, own)
  await refuseMarkers(repository, head, staged, own.filter(isFile))
}

async function refuseSecretBlobs(repository: Repository, changes: TreeChange[]): Promise<void> {
  const {secrets} = repository.context.boundary
  const blobs = changes.map(({name, hash}) => ({path: repository.pathOf(name), hash}))
  const {privateKeys, publicBlobs} = await scanBlobs(
    repository,
    blobs.map(({hash}) => hash),
  )
  const byName = blobs.filter(({path, hash}) => secrets.hasVersion(path, () => publicBlobs.has(hash)))
  const withKeys = blobs.filter(({path, hash}) => privateKeys.has(hash) && !secrets.excepts(path))
  refuseSecrets(
    repository,
    byName.map(({path}) => path),
    withKeys.map(({path}) => path),
  )
}
