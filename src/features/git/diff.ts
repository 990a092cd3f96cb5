import {join} from 'node:path'
import {isWithin} from '../../base/paths.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {holdsPrivateKey} from '../../services/text/file.ts'
import {decodeMixed} from '../../services/text/mixed.ts'
import {changeKind, type PathChange} from './change.ts'
import {DIFF_FLAGS} from './environment.ts'
import {privateKeysAmong} from './private-keys.ts'
import {nextField, pathspec, type Repository, type RepositoryFile} from './repository.ts'

export interface FileChange extends PathChange {
  /** Null for a binary or an untracked file. */
  added: number | null
  deleted: number | null
}

export interface Diff {
  files: FileChange[]
  patch(contextLines: number): AsyncIterable<string>
}

/** One file of a diff, under git's names. */
interface Pair {
  name: string
  origin: string | undefined
  letter: string
  blobs: string[]
  /** Its new side is not a blob yet, but the file in the work tree. */
  isOnDisk: boolean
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
  const read = (flags: string[], paths: string[]): Promise<Pair[]> =>
    readPairs(repository.fields(diff(['--raw', '--no-abbrev', '-z', ...flags], paths)))

  const paths = [...pathspec(file), ...exclusions]
  let pairs = await read(['--numstat'], paths)
  // Git sees a rename only when it is asked about both of its names.
  if (file && pairs.some(({letter}) => 'AD'.includes(letter))) {
    const renames = (await read(['--diff-filter=R'], [])).map(namesOf)
    const partners = renames.filter((names) => names.filter((name) => isWithin(file.name, name)).length === 1).flat()
    for (const name of partners) paths.push(exactly(name))
    if (partners.length > 0) pairs = await read(['--numstat'], paths)
  }

  // A file that was only touched has a raw record, but no counts.
  const changed = pairs.filter(({counts}) => counts)
  const withheld = await secretsAmong(repository, changed)
  const excluded = [...withheld].flatMap(namesOf).map((name) => exactly(name, ',exclude'))
  return {
    files: changed
      .filter((pair) => !withheld.has(pair))
      .map(({name, origin, letter, counts}) => ({
        path: repository.show(name),
        change: changeKind(letter),
        from: origin && repository.show(origin),
        added: counts?.added ?? null,
        deleted: counts?.deleted ?? null,
      })),
    patch(contextLines) {
      const args = diff([`--unified=${contextLines}`, '--src-prefix=a/', '--dst-prefix=b/'], [...paths, ...excluded])
      return decodeMixed(repository.output(args, {signal: repository.context.softDeadline}))
    },
  }
}

export async function untrackedFiles(
  repository: Repository,
  file: RepositoryFile | undefined,
  exclusions: string[],
): Promise<FileChange[]> {
  const files: FileChange[] = []
  for await (const name of repository.fields([
    'ls-files',
    '-z',
    '--others',
    '--exclude-standard',
    '--',
    ...pathspec(file),
    ...exclusions,
  ])) {
    if (!repository.skipIfSecret(name))
      files.push({path: repository.show(name), change: 'untracked', added: null, deleted: null})
  }
  return files
}

/** For globs between commas, each of which names files or folders at any depth. */
export const exclusionsOf = (globs = ''): string[] =>
  globs
    .split(',')
    .map((glob) => glob.trim().replace(/^!?(\.\/)?|\/$/g, ''))
    .flatMap((glob) => (glob === '' ? [] : [`**/${glob}`, `**/${glob}/**`]))
    .map((glob) => `:(top,glob,exclude)${glob}`)

/** All raw records come first, then all counts. */
async function readPairs(fields: AsyncGenerator<string, void>): Promise<Pair[]> {
  const pairs = new Map<string, Pair>()
  for await (const field of fields) {
    const [, oldBlob = '', newBlob = '', letter] = /^:\d+ \d+ (\w+) (\w+) ([A-Z])\d*$/.exec(field) ?? []
    if (letter !== undefined) {
      const origin = 'RC'.includes(letter) ? await nextField(fields) : undefined
      const name = await nextField(fields)
      const blobs = [oldBlob, newBlob].filter((hash) => !/^0+$/.test(hash))
      pairs.set(name, {name, origin, letter, blobs, isOnDisk: letter !== 'D' && !blobs.includes(newBlob)})
      continue
    }
    const [, added, deleted, onlyName] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? []
    if (!onlyName) await nextField(fields)
    const pair = pairs.get(onlyName || (await nextField(fields)))
    if (pair) pair.counts = {added: toCount(added), deleted: toCount(deleted)}
  }
  return [...pairs.values()]
}

async function secretsAmong(repository: Repository, pairs: Pair[]): Promise<Set<Pair>> {
  const {context, layout} = repository
  const keys = await privateKeysAmong(
    repository,
    pairs.flatMap(({blobs, counts}) => (counts?.added === null ? [] : blobs)),
  )
  const secret = pairs.filter(({name, origin, blobs, isOnDisk}) => {
    const path = join(layout.top, name)
    if (repository.skipIfSecret(name, origin) || (isOnDisk && holdsPrivateKey(path, context.boundary))) return true
    return blobs.some((blob) => keys.has(blob)) && !context.boundary.secrets.excepts(path)
  })
  if (secret.length > 0) context.warn(WITHHELD_WARNING)
  return new Set(secret)
}

const namesOf = ({name, origin}: Pair): string[] => (origin === undefined ? [name] : [origin, name])

const toCount = (text: string | undefined): number | null => (text === '-' ? null : Number(text))

/** A wildcard stands for bytes that are not UTF-8, which cannot be passed to git. */
const exactly = (name: string, magic = ''): string =>
  name.includes('\ufffd')
    ? `:(top${magic})${name.replace(/[\\*?[]/g, '\\$&').replaceAll('\ufffd', '*')}`
    : `:(top,literal${magic})${name}`
