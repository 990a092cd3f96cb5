import {decodeMixed} from '../text/mixed.ts'
import {type Change, changeKind} from './change.ts'
import {DIFF_FLAGS} from './environment.ts'
import {withoutPrivateKeys} from './private-keys.ts'
import {nextField, pathspec, type Repository, type RepositoryFile} from './repository.ts'

export interface FileChange extends Change {
  /** Null for a binary or an untracked file. */
  added: number | null
  deleted: number | null
}

export interface Diff {
  files: FileChange[]
  patch(contextLines: number): AsyncIterable<string>
}

/** `sides` are git's words for what is compared: hashes, and perhaps `--cached`. Secrets are in neither part. */
export async function readDiff(
  repository: Repository,
  sides: string[],
  file: RepositoryFile | undefined,
): Promise<Diff> {
  const diff = (flags: string[]): string[] => ['diff', ...DIFF_FLAGS, ...flags, ...sides, '--', ...pathspec(file)]
  const letters = new Map<string, string>()
  const files: FileChange[] = []
  const withheld: string[] = []

  // The raw records come first, and tell the kind of change. They also list files that were only touched.
  const fields = repository.fields(diff(['--raw', '--numstat', '-z']))
  for await (const field of fields) {
    const letter = /^:.* ([A-Z])\d*$/.exec(field)?.[1]
    if (letter !== undefined) {
      if ('RC'.includes(letter)) await nextField(fields)
      letters.set(await nextField(fields), letter)
      continue
    }
    const [, added, deleted, onlyName] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? []
    const origin = onlyName ? undefined : await nextField(fields)
    const name = onlyName || (await nextField(fields))
    if (repository.withholds(name, origin)) withheld.push(name, origin ?? name)
    else {
      const change = changeKind(letters.get(name) ?? '')
      files.push({
        path: repository.show(name),
        change,
        from: origin && repository.show(origin),
        added: toCount(added),
        deleted: toCount(deleted),
      })
    }
  }

  return {
    files,
    patch(contextLines) {
      const args = [
        ...diff([`--unified=${contextLines}`, '--src-prefix=a/', '--dst-prefix=b/']),
        ...new Set(withheld.map(excluding)),
      ]
      const output = repository.output(args, {signal: repository.context.wrapUp})
      return withoutPrivateKeys(decodeMixed(output), repository.context)
    },
  }
}

export async function untrackedFiles(repository: Repository, file: RepositoryFile | undefined): Promise<FileChange[]> {
  const files: FileChange[] = []
  for await (const name of repository.fields([
    'ls-files',
    '-z',
    '--others',
    '--exclude-standard',
    '--',
    ...pathspec(file),
  ])) {
    if (!repository.withholds(name))
      files.push({path: repository.show(name), change: 'untracked', added: null, deleted: null})
  }
  return files
}

const toCount = (text: string | undefined): number | null => (text === '-' ? null : Number(text))

/** A wildcard stands for bytes that are not UTF-8, which cannot be passed to git. */
const excluding = (name: string): string =>
  name.includes('\ufffd')
    ? `:(top,exclude)${name.replace(/[\\*?[]/g, '\\$&').replaceAll('\ufffd', '*')}`
    : `:(top,exclude,literal)${name}`
