// Takes back a checkout that git has not finished. All of it blocks, as the call may have been stopped.

import {mkdirSync, rmdirSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import type {GitState} from '../../../services/changes/git-steps.ts'
import type {WantedEntry} from '../../../services/changes/wanted-tree.ts'
import {inBatches} from '../batches.ts'
import {type Repository, splitNames} from '../repository.ts'
import {entryForGit} from './disk-entry.ts'
import {differingNames, readIndex, resetEntries} from './index-entries.ts'
import type {Snapshot} from './snapshot.ts'

/** `target` is the tree that git was checking out. A file that somebody else has written meanwhile stays. */
export function putBack(repository: Repository, snapshot: Snapshot, before: GitState, target: string): void {
  const git = repository.withFilters()
  const changed = snapshot.findChanged()
  const hasWrittenIndex = differingNames(before.index, readIndex(repository)).size > 0
  const foreign = new Set(hasWrittenIndex ? findUnlikeIndex(git) : findUnlikeTree(git, changed, target))
  if (hasWrittenIndex) resetEntries(repository, before.commit, snapshot.names)

  const restored = changed.filter((name) => !foreign.has(name))
  for (const name of restored.toReversed()) removeEntry(repository.pathOf(name))
  for (const name of restored) {
    const entry = snapshot.entryOf(name)
    if (entry) createEntry(entry)
    else git.tryTextSync(['checkout-index', '--force', '--', name])
  }
  const left = changed.filter((name) => foreign.has(name))
  if (left.length === 0) return
  const names = repository.listNames(left)
  repository.context.warn(
    `These have changed meanwhile, and may hold somebody's edits, so they were not put back: ${names}.`,
  )
}

const findUnlikeIndex = (git: Repository): string[] =>
  splitNames(git.tryTextSync(['diff-files', '-0', '-z', '--name-only', '--diff-filter=M', '--ignore-submodules']) ?? '')

function findUnlikeTree(git: Repository, names: string[], tree: string): string[] {
  return inBatches(names.filter((name) => entryForGit(git.pathOf(name))?.isFile())).flatMap((batch) => {
    const hashes = git.tryTextSync(['hash-object', '--', ...batch])?.split('\n') ?? []
    const listing = git.tryTextSync(['--literal-pathspecs', 'ls-tree', '-z', tree, '--', ...batch]) ?? ''
    return batch.filter((name, index) => !listing.includes(` ${hashes[index]}\t${name}\0`))
  })
}

function removeEntry(path: string): void {
  const stats = entryForGit(path)
  if (stats?.isDirectory()) {
    try {
      rmdirSync(path)
    } catch {
      // What else has come into it is not git's, and stays.
    }
  } else if (stats) rmSync(path)
}

function createEntry(entry: WantedEntry): void {
  if (entry.kind === 'file') writeFileSync(entry.path, entry.bytes, {mode: entry.mode})
  if (entry.kind === 'link') symlinkSync(entry.target, entry.path)
  if (entry.kind === 'folder') mkdirSync(entry.path, {mode: entry.mode, recursive: true})
}
