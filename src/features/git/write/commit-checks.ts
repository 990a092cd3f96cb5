// What must never get into a commit: secrets, and the markers of a conflict.
import {ToolError} from '../../../base/errors.ts'
import {entryAt} from '../../../base/paths.ts'
import {wholeText} from '../../../base/process/records.ts'
import {count, inline, listSome} from '../../../base/wording.ts'
import {isPublicFile} from '../../../services/access/public-content.ts'
import {holdsPrivateKey} from '../../../services/text/file.ts'
import {readBlob} from '../blob.ts'
import {scanBlobs} from '../blob-scan.ts'
import {findMarkers, readConflicts} from '../conflicts.ts'
import type {Repository} from '../repository.ts'
import {type Head, mergedCommits} from './state.ts'
import {isFile, MODES, namesOf, readTreeChanges, type TreeChange} from './tree-changes.ts'

const MAX_LISTED = 50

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
export async function checkContent(
  repository: Repository,
  head: Head,
  tree: string,
  changes: TreeChange[],
): Promise<void> {
  let own = changes.filter(({mode}) => mode !== MODES.none && mode !== MODES.submodule)
  for (const commit of mergedCommits(head)) {
    const differing = new Set(namesOf(await readTreeChanges(repository, commit, tree)))
    own = own.filter(({name}) => differing.has(name))
  }
  await refuseSecretBlobs(repository, own)
  await refuseMarkers(repository, head, tree, own.filter(isFile))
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

/** A file may show markers as an example, so only those count that it has beyond the committed versions. */
async function refuseMarkers(repository: Repository, head: Head, tree: string, changes: TreeChange[]): Promise<void> {
  const suspects = new Set(namesOf(await readTreeChanges(repository, head.commit, tree, ['--text', '-G^[<>|]{7}'])))
  const conflicts = await readConflicts(repository)
  const parents = [...(head.commit ? [head.commit] : []), ...mergedCommits(head)]
  const marked: {path: string; lines: number[]}[] = []
  for (const {name, hash} of changes.filter(({name}) => suspects.has(name) || conflicts.has(name))) {
    const markersIn = (text = ''): number[] => findMarkers(text.split('\n'), {withMiddle: conflicts.has(name)})
    const text = await wholeText(readBlob(repository, hash))
    const lines = text.includes('\0') ? [] : markersIn(text)
    const committed = await Promise.all(
      parents.map((commit) => repository.tryText(['cat-file', 'blob', `${commit}:${name}`])),
    )
    const known = new Set(committed.flatMap((version) => passagesAt(version ?? '', markersIn(version))))
    const passages = passagesAt(text, lines)
    const added = lines.filter((_, index) => !known.has(passages[index] ?? ''))
    if (added.length > 0 && lines.length > Math.max(0, ...committed.map((version) => markersIn(version).length)))
      marked.push({path: repository.show(name), lines: added})
  }
  if (marked.length === 0) return
  const places = marked.map(
    ({path, lines}) => `${inline(path)} (${lines.length > 1 ? 'lines' : 'line'} ${listSome(lines.map(String))})`,
  )
  throw new ToolError(
    'conflict',
    `Conflict markers are left in ${listSome(places)}`,
    'Edit them out, and name those files in files. If they are meant to stay, ask the user to commit.',
    {conflicts: marked.slice(0, MAX_LISTED).map(({path, lines}) => ({path, lines: lines.slice(0, MAX_LISTED)}))},
  )
}

/** Each marker with the line above it, which tells a heading's underline from a marker. */
function passagesAt(text: string, numbers: number[]): string[] {
  const lines = text.split('\n')
  return numbers.map((number) => `${lines[number - 2]}\n${lines[number - 1]}`)
}
