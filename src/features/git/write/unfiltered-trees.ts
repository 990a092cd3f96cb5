// For a diff of files that git stores through a filter: two trees that have their real content instead. These are made
// among scratch objects, so that nothing decrypted gets into the repository.
import {mkdirSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {addToGroup} from '../../../base/groups.ts'
import {scratchFolder} from '../../../base/scratch.ts'
import {readFilters, readUnfiltered, type Unfiltered} from '../filters.ts'
import type {Repository} from '../repository.ts'
import {isFile, namesOf, readTreeChanges, type TreeChange} from './tree-changes.ts'

const MAX_FILES = 30

type TreePair = [from: string, to: string]

export interface UnfilteredTrees {
  /** Only this view of the repository has these trees. */
  git: Repository
  sides: TreePair
  /** Lines that say which files are still as git stores them. */
  notes: string
}

/** A name's content on each side on which it is a file. */
type Versions = ({name: string; mode: string; bytes: Buffer} | undefined)[]

/** The filters must be trusted. */
export async function unfilterTrees(repository: Repository, sides: TreePair): Promise<UnfilteredTrees> {
  const changes = (await readTreeChanges(repository, ...sides)).filter(({hash, formerHash}) => hash !== formerHash)
  const filters = await readFilters(repository, namesOf(changes))
  const found: Versions[] = []
  const standIns = new Map<string, string[]>()
  for (const [index, change] of changes.filter(({name}) => filters.has(name)).entries()) {
    const versions =
      index < MAX_FILES && !repository.context.softDeadline.aborted
        ? await readVersions(repository, change, filters.get(change.name) ?? '')
        : 'a pointer or encrypted, and past what one call decodes'
    if (typeof versions === 'string') addToGroup(standIns, versions, change.name)
    else found.push(versions)
  }
  const notes = [...standIns]
    .map(([standIn, names]) => `Compared as git stores it, which is ${standIn}: ${repository.listNames(names)}\n`)
    .join('')
  return {...(found.length > 0 ? await writeTrees(repository, sides, found) : {git: repository, sides}), notes}
}

/** If the content cannot be had, the result says in words what git stores instead. */
async function readVersions(repository: Repository, change: TreeChange, filter: string): Promise<Versions | string> {
  const {name, formerMode, formerHash} = change
  const versions: Versions = []
  for (const {mode, hash} of [{mode: formerMode, hash: formerHash}, change]) {
    const content: Unfiltered | undefined = isFile({mode})
      ? await readUnfiltered(repository, {name, filter, hash})
      : undefined
    if (content && 'standIn' in content) return content.standIn
    versions.push(content && {name, mode, bytes: content.bytes})
  }
  const [before, after] = versions
  return before && after?.bytes.equals(before.bytes) ? 'another form of the same content' : versions
}

async function writeTrees(
  repository: Repository,
  [from, to]: TreePair,
  found: Versions[],
): Promise<Omit<UnfilteredTrees, 'notes'>> {
  const folder = scratchFolder(repository.context)
  const objects = join(folder, 'objects')
  mkdirSync(join(objects, 'info'), {recursive: true})
  writeFileSync(join(objects, 'info/alternates'), `${join(repository.layout.commonFolder, 'objects')}\n`)
  const git = repository.withScratch({GIT_OBJECT_DIRECTORY: objects, GIT_INDEX_FILE: join(folder, 'index')})

  async function writeSide(original: string, side: number): Promise<string> {
    const files = found.flatMap((versions) => versions[side] ?? [])
    const paths = files.map(({bytes}, index) => {
      const path = join(folder, `${side}-${index}`)
      writeFileSync(path, bytes)
      return path
    })
    const hashes = (await git.text(['hash-object', '-w', '--no-filters', '--', ...paths])).split('\n')
    const input = files.map(({name, mode}, index) => `${mode} ${hashes[index]}\t${name}\0`).join('')
    await git.text(['read-tree', original])
    await git.text(['update-index', '-z', '--index-info'], {input})
    return (await git.text(['write-tree', '--missing-ok'])).trim()
  }
  return {git, sides: [await writeSide(from, 0), await writeSide(to, 1)]}
}
