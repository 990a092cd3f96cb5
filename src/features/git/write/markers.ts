// The markers of a conflict must not get into a commit, also not under the cover of a filter.
import {readFileSync} from 'node:fs'
import {ToolError} from '../../../base/errors.ts'
import {wholeText} from '../../../base/process/records.ts'
import {inline, listSome} from '../../../base/wording.ts'
import {readBlob} from '../blob.ts'
import {findMarkers, readConflicts} from '../conflicts.ts'
import {isLfsPointer, MAX_UNFILTERED_BYTES, readFilters, readUnfiltered} from '../filters.ts'
import {type Repository, splitNames} from '../repository.ts'
import {entryForGit} from './disk-entry.ts'
import type {Staged} from './scratch-index.ts'
import {type Head, mergedCommits} from './state.ts'
import {namesOf, readTreeChanges, type TreeChange} from './tree-changes.ts'

const MAX_LISTED = 50

interface MarkedFile {
  path: string
  lines: number[]
  isPointer: boolean
}

/** A file may show markers as an example, so only those count that it has beyond the committed versions. */
export async function refuseMarkers(
  repository: Repository,
  head: Head,
  {indexFile, tree}: Staged,
  changes: TreeChange[],
): Promise<void> {
  const suspects = new Set(namesOf(await readTreeChanges(repository, head.commit, tree, ['--text', '-G^[<>|]{7}'])))
  const conflicts = await readConflicts(repository)
  const filters = await readFilters(repository, namesOf(changes))
  const unlikeDisk = new Set(filters.size > 0 ? await findUnlikeDisk(repository.withFilters(indexFile)) : [])
  const parents = [...(head.commit ? [head.commit] : []), ...mergedCommits(head)]
  const marked: MarkedFile[] = []
  for (const {name, hash} of changes) {
    const filter = filters.get(name)
    if (filter === undefined && !suspects.has(name) && !conflicts.has(name)) continue
    const markersIn = (text: string): number[] => findMarkers(text.split('\n'), {withMiddle: conflicts.has(name)})
    const read = async (blob: string): Promise<string> => {
      const content = filter && (await readUnfiltered(repository, {name, filter, hash: blob}))
      return content && 'bytes' in content ? content.bytes.toString() : wholeText(readBlob(repository, blob))
    }
    const text = filter && !unlikeDisk.has(name) ? readOnDisk(repository.pathOf(name)) : undefined
    const staged = text ?? (await read(hash))
    const lines = staged.includes('\0') ? [] : markersIn(staged)
    if (lines.length === 0) continue

    const committed = await Promise.all((await findVersions(repository, parents, name)).map(read))
    const known = new Set(committed.flatMap((version) => passagesAt(version, markersIn(version))))
    const passages = passagesAt(staged, lines)
    const added = lines.filter((_, index) => !known.has(passages[index] ?? ''))
    if (added.length > 0 && lines.length > Math.max(0, ...committed.map((version) => markersIn(version).length)))
      marked.push({path: repository.show(name), lines: added, isPointer: isLfsPointer(staged.split('\n'))})
  }
  if (marked.length > 0) throw markersLeft(marked)
}

const findUnlikeDisk = async (git: Repository): Promise<string[]> =>
  splitNames(await git.text(['diff-files', '--name-only', '-z', '--ignore-submodules']))

function readOnDisk(path: string): string | undefined {
  const stats = entryForGit(path)
  return stats?.isFile() && stats.size <= MAX_UNFILTERED_BYTES ? readFileSync(path, 'utf8') : undefined
}

/** The blobs that these commits have under a name. */
async function findVersions(repository: Repository, commits: string[], name: string): Promise<string[]> {
  const listings = await Promise.all(
    commits.map((commit) => repository.text(['--literal-pathspecs', 'ls-tree', '-z', commit, '--', name])),
  )
  return listings.flatMap((listing) => /^\d+ blob (\w+)/.exec(listing)?.[1] ?? [])
}

/** Each marker with the line above it, which tells a heading's underline from a marker. */
function passagesAt(text: string, numbers: number[]): string[] {
  const lines = text.split('\n')
  return numbers.map((number) => `${lines[number - 2]}\n${lines[number - 1]}`)
}

function markersLeft(marked: MarkedFile[]): ToolError {
  const places = marked.map(
    ({path, lines}) => `${inline(path)} (${lines.length > 1 ? 'lines' : 'line'} ${listSome(lines.map(String))})`,
  )
  const pointers = marked.filter(({isPointer}) => isPointer).map(({path}) => inline(path))
  const remedies = [
    pointers.length > 0 &&
      `An LFS pointer cannot be edited: take one side of ${listSome(pointers)} with git_restore, with ref ours or theirs.`,
    pointers.length < marked.length &&
      `Edit ${pointers.length > 0 ? 'the others' : 'them'} out, and name those files in files. If they are meant to stay, ask the user to commit.`,
  ]
  return new ToolError(
    'conflict',
    `Conflict markers are left in ${listSome(places)}`,
    remedies.filter(Boolean).join(' '),
    {
      conflicts: marked.slice(0, MAX_LISTED).map(({path, lines}) => ({path, lines: lines.slice(0, MAX_LISTED)})),
    },
  )
}
