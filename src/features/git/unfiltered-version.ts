import {relative, resolve} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {inline} from '../../base/wording.ts'
import {looksBinary} from '../../services/text/binary.ts'
import {type Blob, readBlobHead} from './blob.ts'
import {readFilters, readUnfiltered} from './filters.ts'
import type {Repository, RepositoryFile} from './repository.ts'

/** For a read, which asks nobody: it runs a filter only if that is trusted already, and else says what the blob is. */
export async function unfilterVersion(
  repository: Repository,
  {name, shown}: RepositoryFile,
  blob: Blob,
  isTrusted: () => Promise<boolean>,
): Promise<Blob> {
  const filter = (await readFilters(repository, [name])).get(name)
  if (filter === undefined) return blob
  const content = await readUnfiltered(repository, {name, filter, hash: blob.hash}, isTrusted)
  if ('bytes' in content) return {...blob, unfiltered: content.bytes}
  const message = `This version of ${inline(shown)} is ${content.standIn}`
  if (looksBinary(await readBlobHead(repository, blob.hash)))
    throw new ToolError(
      'binary_file',
      message,
      'read_file reads the file as it is on disk, and git_restore puts a version there.',
    )
  repository.context.warn(`${message}. It is shown as git stores it.`)
  return blob
}

/** For a patch, which is of the blobs. The paths are as results show them. */
export async function warnOfStoredForms(repository: Repository, files: {path: string}[]): Promise<void> {
  const {boundary, warn} = repository.context
  const names = files.map(({path}) => relative(repository.layout.top, resolve(boundary.workingDirectory, path)))
  const filtered = [...(await readFilters(repository, names)).keys()]
  if (filtered.length === 0) return
  warn(
    `Git stores ${repository.listNames(filtered)} through a filter, so the patch may be of pointers or encrypted bytes. ` +
      'git_show with file gives the text of a version.',
  )
}
