// Files that git stores through a filter, such as that of LFS or git-crypt. Their blobs are not what the user sees.
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {entryAt} from '../../base/paths.ts'
import {wholeBytes} from '../../base/process/records.ts'
import {byteSize, inline} from '../../base/wording.ts'
import {digestOf} from '../../services/changes/steps.ts'
import {looksBinary} from '../../services/text/binary.ts'
import {readBlob} from './blob.ts'
import {joinNames, type Repository} from './repository.ts'

/** Git holds all that a filter prints in memory. */
export const MAX_UNFILTERED_BYTES = 10_000_000

const LFS_HEADING = 'version https://git-lfs.github.com/spec/v1'
const LFS_POINTER = /^version \S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n$/
const MAX_POINTER_LINES = 20

export interface FilteredBlob {
  name: string
  filter: string
  hash: string
}

/** The content as a checkout would write it, or else what the blob is instead, such as "an LFS pointer to 2 GB". */
export type Unfiltered = {bytes: Buffer} | {standIn: string}

/** The filter of each of these names that has one. */
export async function readFilters(repository: Repository, names: string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map()
  const output = await repository.text(['check-attr', '-z', '--stdin', 'filter'], {input: joinNames(names)})
  const filters = new Map<string, string>()
  for (const [, name = '', filter = ''] of output.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g))
    if (!['unspecified', 'unset', 'set', ''].includes(filter)) filters.set(name, filter)
  return filters
}

/** It is also true of a pointer with the markers of a conflict in it. */
export const isLfsPointer = (lines: string[]): boolean =>
  lines.length <= MAX_POINTER_LINES && lines.includes(LFS_HEADING)

/** `mayRun` says whether the user trusts the filter. That of LFS is never run, since it would download what it lacks. */
export async function readUnfiltered(
  repository: Repository,
  {name, filter, hash}: FilteredBlob,
  mayRun: () => Promise<boolean> = async () => true,
): Promise<Unfiltered> {
  const stored = (reason: string): Unfiltered => ({
    standIn: `encrypted or otherwise encoded by the filter ${inline(filter)}, ${reason}`,
  })
  if (Number(await repository.text(['cat-file', '-s', hash])) > MAX_UNFILTERED_BYTES)
    return stored(`and over ${byteSize(MAX_UNFILTERED_BYTES)}`)
  const blob = await wholeBytes(readBlob(repository, hash))
  if (isLfsPointer(blob.toString('latin1').split('\n', MAX_POINTER_LINES + 1)))
    return readLfsObject(repository, blob.toString())
  if (filter === 'lfs') return {bytes: blob}
  if (!(await mayRun())) return stored('which the user has not trusted yet')

  const bytes = await runSmudge(repository, name, hash)
  return bytes && !(bytes.equals(blob) && looksBinary(blob)) ? {bytes} : stored('which could not decode it here')
}

/** Undefined if the filter fails, prints too much or meets the deadline. */
async function runSmudge(repository: Repository, name: string, hash: string): Promise<Buffer | undefined> {
  const {signal, softDeadline} = repository.context
  const args = ['cat-file', '--filters', `--path=${name}`, hash]
  const chunks: Buffer[] = []
  let length = 0
  try {
    for await (const chunk of repository.withFilters().output(args, {signal: softDeadline})) {
      length += chunk.length
      if (length > MAX_UNFILTERED_BYTES) return undefined
      chunks.push(chunk)
    }
    softDeadline.throwIfAborted()
    return Buffer.concat(chunks)
  } catch {
    signal.throwIfAborted()
    return undefined
  }
}

function readLfsObject({layout}: Repository, pointer: string): Unfiltered {
  const [, oid, size] = LFS_POINTER.exec(pointer) ?? []
  if (oid === undefined) return {standIn: 'an LFS pointer'}
  if (Number(size) > MAX_UNFILTERED_BYTES) return {standIn: `an LFS pointer to ${byteSize(Number(size))}`}
  const path = join(layout.commonFolder, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid)
  const entry = entryAt(path)
  const bytes = entry?.isFile() && entry.size === Number(size) ? readFileSync(path) : undefined
  return bytes && digestOf(bytes) === oid ? {bytes} : {standIn: 'an LFS pointer to content that is not downloaded'}
}
