// A secret that was committed or is staged can be read from git's objects, whatever covers its file.
import {statSync} from 'node:fs'
import {dirname, join, relative} from 'node:path'
import {isWithin, realPath} from '../../../base/paths.ts'
import {globsBelow} from '../../../services/access/secrets.ts'
import {scanBlobs} from '../../git/blob-scan.ts'
import {DIFF_FLAGS} from '../../git/environment.ts'
import {type GitContext, nextField, openRepository, type Repository} from '../../git/repository.ts'
import type {Mounts} from './find-mounts.ts'

export interface GitMounts {
  /** The git folders of linked work trees, which lie elsewhere. */
  shown: string[]
  hidden: string[]
}

/** All objects are hidden, but for those of the repositories that are found clean in time. */
export async function gitMounts(
  project: string,
  found: Mounts,
  patienceMs: number,
  context: GitContext,
): Promise<GitMounts> {
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(patienceMs)])
  const shown = new Set<string>()
  const hidden = new Set(found.objects)
  for (const marker of found.repositories.toSorted((a, b) => a.length - b.length)) {
    if (signal.aborted) break
    const opened = await openRepository({path: context.boundary.admit(dirname(marker))}, context).catch(() => undefined)
    if (!opened) continue
    const common = realPath(opened.repository.layout.commonFolder)
    if (await mayHoldSecrets(opened.repository, found.keys, signal)) continue
    hidden.delete(join(common, 'objects'))
    if (isWithin(project, common) || !common.endsWith('/.git') || !context.boundary.contains(dirname(common))) continue
    shown.add(common)
    if (statSync(join(common, 'modules'), {throwIfNoEntry: false})) hidden.add(join(common, 'modules'))
  }
  return {shown: [...shown], hidden: [...hidden]}
}

/** True also if that cannot be told in time. `keys` are files that are secret by their content. */
async function mayHoldSecrets(repository: Repository, keys: string[], signal: AbortSignal): Promise<boolean> {
  const {top} = repository.layout
  const {secrets} = repository.context.boundary
  // Emacs puts `#` or `!` before the names of its copies.
  const patterns = secrets.patterns.map((glob) => (/^\*|\//.test(glob) ? glob : `*${glob}`))
  const pathspecs = [
    ...globsBelow(top, patterns).map((glob) => `:(glob,icase)${glob}`),
    ...keys.filter((key) => isWithin(top, key)).map((key) => `:(literal)${relative(top, key)}`),
  ]
  try {
    const undecided = new Set<string>()
    for await (const {name, blobs} of readVersions(repository, pathspecs, signal)) {
      const path = join(top, name)
      if (keys.includes(path) || secrets.hasVersion(path, () => true)) return true
      if (secrets.needsPublicContent(path)) for (const blob of blobs) undecided.add(blob)
    }
    const {publicBlobs} = await scanBlobs(repository, [...undecided], signal)
    return publicBlobs.size < undecided.size
  } catch {
    return true
  }
}

/** The files that fit the pathspecs, in the index and in each commit that changed them. */
async function* readVersions(
  repository: Repository,
  pathspecs: string[],
  signal: AbortSignal,
): AsyncGenerator<{name: string; blobs: string[]}> {
  // Each is `MODE HASH STAGE`, a tab and the name.
  for await (const field of repository.fields(['ls-files', '--stage', '-z', '--', ...pathspecs], {signal})) {
    const tab = field.indexOf('\t')
    yield {name: field.slice(tab + 1), blobs: blobsIn(field.slice(0, tab))}
  }
  const history = ['log', '--all', '--reflog', '--full-history', '--diff-merges=first-parent', '--root', '--format=']
  const changes = [...DIFF_FLAGS, '--no-renames', '--raw', '--no-abbrev', '-z']
  // Each is `:MODE MODE HASH HASH STATUS`, and then the name.
  const fields = repository.fields([...history, ...changes, '--', ...pathspecs], {signal})
  for await (const field of fields) {
    if (field.includes(':')) yield {name: await nextField(fields), blobs: blobsIn(field)}
  }
}

/** A hash of zeros stands for no file. */
const blobsIn = (record: string): string[] => record.match(/\b(?!0+\b)[0-9a-f]{40,}/g) ?? []
