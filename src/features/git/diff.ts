import {splitGlobs} from '../../base/glob/glob.ts'
import {portableGlobs} from '../../base/glob/portable.ts'
import {isWithin} from '../../base/paths.ts'
import type {EncodingChoice} from '../../services/text/encoding.ts'
import {inBatches} from './batches.ts'
import {scanBlobs} from './blob-scan.ts'
import {changeKind, GITLINK, type PathChange, submoduleStates} from './change.ts'
import {DIFF_FLAGS} from './environment.ts'
import {blobsOf, decodePatch, namesInPatch, type PatchedFile} from './patch-text.ts'
import {nextField, pathspec, type Repository, type RepositoryFile} from './repository.ts'
import {skipIfPatchIsSecret} from './secret-patch.ts'
import type {Submodule} from './submodules.ts'

export interface FileChange extends PathChange {
  /** Null for a binary or an untracked file. */
  added: number | null
  deleted: number | null
}

export interface Diff {
  files: FileChange[]
  patch(contextLines: number, choice: EncodingChoice): AsyncIterable<string>
}

/** One file of a diff, under git's names. */
interface DiffEntry extends PatchedFile {
  letter: string
  isSubmodule: boolean
  keepsMode: boolean
  counts?: Pick<FileChange, 'added' | 'deleted'>
}

/** `sides` are git's words for what is compared: hashes, and perhaps `--cached`. Secrets are in neither part. */
export async function readDiff(
  repository: Repository,
  sides: string[],
  file: RepositoryFile | undefined,
  exclusions: string[] = [],
): Promise<Diff> {
  const diff = (flags: string[], paths: string[]): string[] => [
    'diff',
    ...DIFF_FLAGS,
    ...flags,
    ...sides,
    '--',
    ...paths,
  ]
  const read = (flags: string[], paths: string[]): Promise<DiffEntry[]> =>
    readEntries(repository.fields(diff(['--raw', '--no-abbrev', '-z', ...flags], paths)))

  const paths = [...pathspec(file), ...exclusions]
  let entries = await read(['--numstat'], paths)
  // Git sees a rename only when it is asked about both of its names.
  if (file && entries.some(({letter}) => 'AD'.includes(letter))) {
    const renames = (await read(['--diff-filter=R'], [])).map(namesInPatch)
    const partners = renames.filter((names) => names.filter((name) => isWithin(file.name, name)).length === 1).flat()
    for (const name of partners) paths.push(exactPathspec(name))
    if (partners.length > 0) entries = await read(['--numstat'], paths)
  }

  // A file that was only touched has a raw record, but no counts.
  const changed = await withoutTouchedBinaries(
    repository,
    entries.filter(({counts}) => counts),
  )
  const scan = await scanBlobs(
    repository,
    changed.flatMap((entry) => (entry.counts?.added === null ? [] : blobsOf(entry))),
  )
  const withheld = new Set(
    changed.filter((entry) => skipIfPatchIsSecret(repository, entry, entry.counts?.added === null, scan)),
  )
  const excluded = [...withheld].flatMap(namesInPatch).map((name) => exactPathspec(name, ',exclude'))
  return {
    files: changed
      .filter((entry) => !withheld.has(entry))
      .map(({name, origin, letter, isSubmodule, counts}) => ({
        path: repository.show(name),
        change: changeKind(letter),
        from: origin && repository.show(origin),
        added: counts?.added ?? null,
        deleted: counts?.deleted ?? null,
        ...(isSubmodule && {submodule: submoduleStates(letter)}),
      })),
    patch(contextLines, choice) {
      const args = diff([`--unified=${contextLines}`, '--src-prefix=a/', '--dst-prefix=b/'], [...paths, ...excluded])
      const output = repository.output(args, {signal: repository.context.softDeadline})
      const isForMany = !changed.some(({name}) => name === file?.name)
      return decodePatch(output, {repository, files: changed, scan, choice: {...choice, isForMany}})
    },
  }
}

/** For its counts git does not compare a binary file, so one that was only touched is still among them. */
async function withoutTouchedBinaries(repository: Repository, entries: DiffEntry[]): Promise<DiffEntry[]> {
  const doubtful = entries.filter(
    ({name, letter, isOnDisk, keepsMode, counts}) =>
      letter === 'M' && isOnDisk && keepsMode && counts?.added === null && !name.includes('\ufffd'),
  )
  const touched = new Set<DiffEntry>()
  for (const batch of inBatches(doubtful)) {
    const hashes = (await repository.tryText(['hash-object', '--', ...batch.map(({name}) => name)]))?.split('\n') ?? []
    for (const [index, entry] of batch.entries()) if (hashes[index] === entry.oldBlob) touched.add(entry)
  }
  return entries.filter((entry) => !touched.has(entry))
}

/** Pathspecs that keep the ignored submodules out of a diff of the work tree, unless their new commit is staged. */
export async function ignoredInDiff(
  repository: Repository,
  submodules: Submodule[],
  sides: string[],
): Promise<string[]> {
  const ignored = new Set(submodules.flatMap(({name, isIgnored}) => (isIgnored ? name : [])))
  if (ignored.size === 0) return []
  const paths = [...ignored].map((name) => exactPathspec(name))
  const staged = repository.fields(['diff', ...DIFF_FLAGS, '--cached', '--name-only', '-z', ...sides, '--', ...paths])
  for await (const name of staged) ignored.delete(name)
  return [...ignored].map((name) => exactPathspec(name, ',exclude'))
}

/** For globs between commas, each of which names files or folders at any depth. */
export const exclusionsOf = (globs = ''): string[] =>
  splitGlobs(globs)
    .map((glob) => glob.replace(/^!?(\.\/)?|\/$/g, ''))
    .flatMap((glob) => (glob === '' ? [] : portableGlobs(glob)))
    .flatMap((glob) => [`**/${glob}`, `**/${glob}/**`])
    .map((glob) => `:(top,glob,exclude)${glob}`)

const NO_BLOB = /^0+$/

/** All raw records come first, then all counts. */
async function readEntries(fields: AsyncGenerator<string, void>): Promise<DiffEntry[]> {
  const entries = new Map<string, DiffEntry>()
  for await (const field of fields) {
    const [, oldMode, newMode, oldBlob = '', newBlob = '', letter] =
      /^:(\d+) (\d+) (\w+) (\w+) ([A-Z])\d*$/.exec(field) ?? []
    if (letter !== undefined) {
      const origin = 'RC'.includes(letter) ? await nextField(fields) : undefined
      const name = await nextField(fields)
      entries.set(name, {
        name,
        origin,
        letter,
        isSubmodule: (letter === 'D' ? oldMode : newMode) === GITLINK,
        keepsMode: oldMode === newMode,
        oldBlob: NO_BLOB.test(oldBlob) ? undefined : oldBlob,
        newBlob: NO_BLOB.test(newBlob) ? undefined : newBlob,
        isOnDisk: letter !== 'D' && NO_BLOB.test(newBlob),
      })
      continue
    }
    const [, added, deleted, onlyName] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? []
    if (!onlyName) await nextField(fields)
    const entry = entries.get(onlyName || (await nextField(fields)))
    if (entry) entry.counts = {added: toCount(added), deleted: toCount(deleted)}
  }
  return [...entries.values()]
}

const toCount = (text: string | undefined): number | null => (text === '-' ? null : Number(text))

/** A wildcard stands for bytes that are not UTF-8, which cannot be passed to git. */
const exactPathspec = (name: string, magic = ''): string =>
  name.includes('\ufffd')
    ? `:(top${magic})${name.replace(/[\\*?[]/g, '\\$&').replaceAll('\ufffd', '*')}`
    : `:(top,literal${magic})${name}`
