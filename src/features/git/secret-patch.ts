import {isPublicFile} from '../../services/access/public-content.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {holdsPrivateKey} from '../../services/text/file.ts'
import type {BlobScan} from './blob-scan.ts'
import {blobsOf, namesInPatch, type PatchedFile} from './patch-text.ts'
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
  const path = repository.pathOf(file.name)
  const blobs = blobsOf(file)
  const isPublic = (): boolean => {
    if (isBinary) return isPublicFile(path)
    return blobs.every((blob) => scan.publicBlobs.has(blob)) && (!file.isOnDisk || isPublicFile(path))
  }
  const isSecret =
    namesInPatch(file).some((name) => secrets.hasVersion(repository.pathOf(name), isPublic)) ||
    (file.isOnDisk && holdsPrivateKey(path, boundary)) ||
    (blobs.some((blob) => scan.privateKeys.has(blob)) && !secrets.excepts(path))
  if (isSecret) warn(WITHHELD_WARNING)
  return isSecret
}
