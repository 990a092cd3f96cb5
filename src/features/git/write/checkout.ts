// What a switch and a merge share: both rewrite files, and neither may lose work that is not committed.
import {readdirSync} from 'node:fs'
import {ToolError} from '../../../base/errors.ts'
import {ancestry, entryAt} from '../../../base/paths.ts'
import type {Subject} from '../../../services/access/rules.ts'
import {refuseIfProtected} from '../../../services/changes/preflight.ts'
import {literalPathspec, type Repository, splitNames} from '../repository.ts'
import {MODES, namesOf, type TreeChange} from './tree-changes.ts'

/** Returns what the rules are matched against. */
export async function checkRewrite(repository: Repository, names: string[]): Promise<Subject[]> {
  const {boundary, unsaved} = repository.context
  const paths = names.map((name) => repository.pathOf(name))
  for (const path of paths) refuseIfProtected(path, boundary)
  await unsaved.refuseIfAny(paths)
  return [repository.layout.top, ...paths].map((value) => ({kind: 'path', value}))
}

/** The tracked names that differ from HEAD, those of them that are staged, and those that are only meant to be added. */
export async function findUncommitted(
  repository: Repository,
): Promise<Record<'all' | 'staged' | 'intended', string[]>> {
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty']
  const records = splitNames(await repository.withFilters().text(['status', ...flags]))
  const namesIn = (some: string[]): string[] => some.map((record) => record.slice(3))
  return {
    all: namesIn(records),
    staged: namesIn(records.filter((record) => !record.startsWith(' '))),
    intended: namesIn(records.filter((record) => record.startsWith(' A'))),
  }
}

/** Git refuses most of this itself, but only after the question, and it overwrites ignored files. */
export async function refuseIfWorkIsInTheWay(
  repository: Repository,
  changes: TreeChange[],
  what: string,
): Promise<void> {
  // No submodule is checked out, so one that stays a submodule is left as it is.
  const rewritten = new Set(
    namesOf(changes.filter(({mode, formerMode}) => mode !== formerMode || mode !== MODES.submodule)),
  )
  const changed = (await findUncommitted(repository)).all.filter((name) => rewritten.has(name))
  if (changed.length > 0) {
    const hint = 'Nothing was done. Commit them first, or ask the user what is to become of them.'
    throw new ToolError(
      'conflict',
      `${what} would overwrite uncommitted changes in ${repository.listNames(changed)}`,
      hint,
    )
  }
  const untracked = await findUntrackedInTheWay(repository, changes)
  if (untracked.length > 0) {
    const hint = 'Nothing was done. Move them elsewhere first, or ask the user what is to become of them.'
    const message = `${what} would overwrite what git does not track or ignores: ${repository.listNames(untracked)}`
    throw new ToolError('conflict', message, hint)
  }
}

async function findUntrackedInTheWay(repository: Repository, changes: TreeChange[]): Promise<string[]> {
  const entryOf = (name: string) => entryAt(repository.pathOf(name))
  const leaving = namesOf(changes.filter(({mode}) => mode === MODES.none))
  const leavingByCase = new Map(leaving.map((name) => [name.toLowerCase(), name]))
  // Where the file system ignores case, a file that only changes that is in its own way.
  const isLeaving = (name: string): boolean => {
    const tracked = leavingByCase.get(name.toLowerCase())
    return tracked !== undefined && (leaving.includes(name) || entryOf(tracked)?.ino === entryOf(name)?.ino)
  }
  const found = new Set<string>()
  for (const {name, formerMode, mode} of changes.filter((change) => change.mode !== MODES.none)) {
    if (formerMode === MODES.submodule && mode !== formerMode && entryOf(name)?.isDirectory()) {
      if (readdirSync(repository.pathOf(name)).length > 0) found.add(name)
    } else if (formerMode === MODES.none) {
      const obstacle = [...ancestry(name)].findLast((part) => entryOf(part)?.isDirectory() === false)
      if (obstacle !== undefined) {
        if (!isLeaving(obstacle)) found.add(obstacle)
      } else if (mode !== MODES.submodule && entryOf(name)) {
        for await (const inner of repository.fields(['ls-files', '--others', '-z', '--', literalPathspec(name)]))
          found.add(inner)
      }
    }
  }
  return [...found]
}

export function warnOfSubmodules(repository: Repository, changes: TreeChange[]): void {
  const names = namesOf(changes.filter(({mode}) => mode === MODES.submodule))
  if (names.length > 0)
    repository.context.warn(
      `Submodules are left as they are: ${repository.listNames(names)}. The user can run git submodule update.`,
    )
}
