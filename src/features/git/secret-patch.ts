// Which files of a patch are secret. Every version that it quotes counts, whatever the file holds today.
import {join} from 'node:path'
import {isPublicFile} from '../../services/access/public-content.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {holdsPrivateKey} from '../../services/text/file.ts'
import type {BlobScan} from './blob-scan.ts'
import type {PatchedFile} from './patch-text.ts'
import type {Repository} from './repository.ts'

/** True for a secret, which the caller must then skip. Of a binary file, which is not scanned, a patch has only the name. */
export function skipIfPatchIsSecret(
  repository: Repository,
  file: PatchedFile,
  isBinary: boolean,
  scan: BlobScan,
): boolean {
  const {boundary, warn} = repository.context
  const {secrets} = boundary
  const path = join(repository.layout.top, file.name)
  const paths = file.origin === undefined ? [path] : [path, join(repository.layout.top, file.origin)]
  const blobs = [file.oldBlob, file.newBlob].filter((hash) => hash !== undefined)
  const isPublic = (): boolean => {
    if (isBinary) return isPublicFile(path)
    return blobs.every((blob) => scan.publicBlobs.has(blob)) && (!file.isOnDisk || isPublicFile(path))
  }
  const isSecret =
    paths.some((each) => secrets.hasVersion(each, isPublic)) ||
    (file.isOnDisk && holdsPrivateKey(path, boundary)) ||
    (blobs.some((blob) => scan.privateKeys.has(blob)) && !secrets.excepts(path))
  if (isSecret) warn(WITHHELD_WARNING)
  return isSecret
}
