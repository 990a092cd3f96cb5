import {basename, dirname, join} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {nearest} from '../../base/nearest.ts'
import {inline, quoteClipped} from '../../base/wording.ts'
import {secretError} from '../../services/access/secrets.ts'
import {type EncodingChoice, HEAD_BYTES} from '../../services/text/encoding.ts'
import {decodeText, type TextSource} from '../../services/text/source.ts'
import {literalPathspec, pathspec, type Repository, type RepositoryFile, splitNames} from './repository.ts'

export interface Blob {
  hash: string
  size: number
  /** Its real content, where git stores it through a filter. */
  unfiltered?: Buffer
}

/** `ref` is the caller's name for the commit. */
export async function findBlob(
  repository: Repository,
  commit: string,
  ref: string,
  file: RepositoryFile,
): Promise<Blob> {
  const listing = await repository.text(['ls-tree', '--long', '-z', commit, '--', ...pathspec(file)])
  const [, type, hash, size] = listing.split(/\s+/)
  if (type === 'blob' && hash) return {hash, size: Number(size)}
  if (type) {
    const hint = 'Pass a file. For what a commit changed in a folder, call git_diff.'
    throw new ToolError('invalid_input', `${inline(file.shown)} is a folder at ${quoteClipped(ref)}`, hint)
  }

  const folder = dirname(file.name)
  const siblings = await repository.text([
    'ls-tree',
    '--name-only',
    '-z',
    commit,
    '--',
    literalPathspec(folder === '.' ? '' : `${folder}/`),
  ])
  const open = splitNames(siblings).filter(
    (name) => !repository.context.boundary.secrets.mayHave(repository.pathOf(name)),
  )
  const meant = nearest(
    basename(file.name),
    open.map((name) => basename(name)),
  )
  const hint = meant
    ? `Did you mean ${inline(repository.show(join(folder, meant)))}?`
    : 'git_log with file lists the commits that touch it.'
  throw new ToolError('not_found', `${inline(file.shown)} does not exist at ${quoteClipped(ref)}`, hint)
}

/** One version of a file. `find` is not called for a secret. */
export async function openBlob(
  repository: Repository,
  file: RepositoryFile,
  find: () => Promise<Blob>,
  choice: EncodingChoice,
): Promise<TextSource> {
  // Where the content decides, `decodeText` judges it.
  if (repository.context.boundary.secrets.hasVersion(file.real, () => true)) throw secretError(file.shown)
  const {hash, size, unfiltered} = await find()
  async function* rest(): AsyncGenerator<Buffer> {
    let position = 0
    for await (const chunk of unfiltered ? [unfiltered] : readBlob(repository, hash)) {
      yield chunk.subarray(Math.max(0, HEAD_BYTES - position))
      position += chunk.length
    }
  }
  const head = unfiltered?.subarray(0, HEAD_BYTES) ?? (await readBlobHead(repository, hash))
  return decodeText({path: file, size: unfiltered?.length ?? size, head, rest}, repository.context, choice)
}

export const readBlob = (repository: Repository, hash: string): AsyncIterable<Buffer> =>
  repository.output(['cat-file', 'blob', hash])

/** The part of a blob that decides its encoding. */
export async function readBlobHead(repository: Repository, hash: string): Promise<Buffer> {
  const chunks: Buffer[] = []
  let length = 0
  for await (const chunk of readBlob(repository, hash)) {
    chunks.push(chunk)
    length += chunk.length
    if (length >= HEAD_BYTES) break
  }
  return Buffer.concat(chunks, Math.min(length, HEAD_BYTES))
}
