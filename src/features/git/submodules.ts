// What is uncommitted inside submodules. Git would find out by running itself in each, under that one's config, with
// its filters. So each is opened here as a `Repository` of its own instead, with all the checks and guards of one.

import type {Warn} from '../../base/answer.ts'
import {ToolError, toToolError} from '../../base/errors.ts'
import {addToGroup} from '../../base/groups.ts'
import {realPath} from '../../base/paths.ts'
import {count, inline} from '../../base/wording.ts'
import {type PathChange, SUBMODULE_STATES, type SubmoduleState} from './change.ts'
import {discoverLayout} from './discovery.ts'
import {findGitlinks, type Gitlink} from './gitlinks.ts'
import {Repository} from './repository.ts'
import {readStatus} from './status.ts'

const INSPECTED_AT_ONCE = 4
const MAX_NAMED = 5

const HIDDEN_BY_IGNORE = {untracked: 'untracked files are', dirty: 'changes inside are', all: 'unstaged changes are'}
const HOW_TO_LOOK = 'Pass a submodule as path to look.'

export interface Submodule {
  /** As results show it. */
  path: string
  name: string
  /** What is uncommitted in it. Its new commits are for the parent to tell. */
  states: SubmoduleState[]
  /** Git is set to ignore even its new commits. */
  isIgnored: boolean
}

/** For each warning, the submodules that it is about. Nested submodules share the map, so that each warning comes once. */
type Caveats = Map<string, string[]>

/** Warns of all that it does not look at. */
export async function inspectSubmodules(repository: Repository, pathspecs: string[] = []): Promise<Submodule[]> {
  const caveats: Caveats = new Map()
  const submodules = await inspectAll(repository, pathspecs, caveats)
  for (const [caveat, paths] of caveats) repository.context.warn(`${nameSubmodules(paths.sort())}: ${caveat}`)
  return submodules
}

/** Adds what is uncommitted in submodules to the changes of a work tree. A change that is new gets `otherFields`. */
export function withSubmodules<Change extends PathChange>(
  changes: Change[],
  submodules: Submodule[],
  otherFields: Omit<Change, keyof PathChange>,
): Change[] {
  if (submodules.length === 0) return changes
  const byPath = new Map(changes.map((change) => [change.path, change]))
  for (const {path, states, isIgnored} of submodules) {
    const known = byPath.get(path) ?? ({path, change: 'modified', ...otherFields} as Change)
    if (isIgnored) byPath.delete(path)
    else if (states.length > 0) byPath.set(path, {...known, submodule: [...(known.submodule ?? []), ...states]})
  }
  return [...byPath.values()]
}

/** Says how to look inside the submodules that have changed. */
export function explainSubmodules(changes: PathChange[], warn: Warn): void {
  const paths = new Set(changes.flatMap(({path, submodule = []}) => (submodule.length > 0 ? path : [])))
  if (paths.size === 0) return
  warn(`${nameSubmodules([...paths])}: to see what changed inside, pass a submodule as path.`)
}

async function inspectAll(parent: Repository, pathspecs: string[], caveats: Caveats): Promise<Submodule[]> {
  const gitlinks = await findGitlinks(parent, pathspecs)
  const submodules: Submodule[] = []
  for (let start = 0; start < gitlinks.length; start += INSPECTED_AT_ONCE) {
    const batch = gitlinks.slice(start, start + INSPECTED_AT_ONCE)
    submodules.push(...(await Promise.all(batch.map((gitlink) => inspectSubmodule(parent, gitlink, caveats)))))
  }
  return submodules
}

async function inspectSubmodule(parent: Repository, {name, ignore}: Gitlink, caveats: Caveats): Promise<Submodule> {
  const path = parent.show(name)
  const note = (caveat: string): void => addToGroup(caveats, caveat, path)
  const submodule = {path, name, states: [], isIgnored: ignore === 'all'}
  if (ignore !== 'none')
    note(`${HIDDEN_BY_IGNORE[ignore]} not shown, as git's config has ignore=${ignore}. ${HOW_TO_LOOK}`)
  if (ignore === 'dirty' || ignore === 'all') return submodule

  try {
    const inner = await openSubmodule(parent, name)
    const {hidesUntracked, ownFilters} = inner.layout
    if (hidesUntracked) note('untracked files are not shown, as status.showUntrackedFiles=no is set there.')
    const states = await statesOf(inner, ignore === 'none' && !hidesUntracked, caveats)
    if (ownFilters.length > 0 && states.includes('modified content')) {
      note('the filters configured there were not run, so unchanged content may show as modified.')
    }
    return {...submodule, states}
  } catch (error) {
    parent.context.signal.throwIfAborted()
    const {code, message} = toToolError(error)
    if (code === 'timeout') note(`the deadline came before a look inside. ${HOW_TO_LOOK}`)
    else note(`changes inside are unknown. ${message}.`)
    return submodule
  }
}

/** Its runs of git end at the soft deadline, which leaves time to answer for the rest. */
async function openSubmodule(parent: Repository, name: string): Promise<Repository> {
  const folder = parent.pathOf(name)
  const refusal = (message: string): ToolError => new ToolError('not_a_repository', message, 'Tell the user.')
  if (name.includes('\ufffd')) throw refusal('The name is not UTF-8')
  if (realPath(folder) !== folder) throw refusal('The path runs through a symbolic link')
  const innerContext = {...parent.context, signal: parent.context.softDeadline}
  const innerLayout = await discoverLayout(folder, innerContext)
  // From a broken .git, git goes on to the parent, which would be looked into without end.
  if (innerLayout.top !== folder) throw refusal('The folder is not the top of a work tree')
  return new Repository(innerLayout, innerContext)
}

async function statesOf(repository: Repository, countsUntracked: boolean, caveats: Caveats): Promise<SubmoduleState[]> {
  const {entries} = await readStatus(repository, countsUntracked ? 'normal' : 'no')
  const nested = await inspectAll(repository, [], caveats)
  const ignored = new Set(nested.flatMap(({path, isIgnored}) => (isIgnored ? path : [])))
  const found = new Set(nested.flatMap(({states}) => states))
  for (const {area, path} of entries) {
    if (area === 'untracked') found.add('untracked content')
    else if (area !== 'unstaged' || !ignored.has(path)) found.add('modified content')
  }
  if (!countsUntracked) found.delete('untracked content')
  return SUBMODULE_STATES.filter((state) => found.has(state))
}

function nameSubmodules(paths: string[]): string {
  const named = paths.slice(0, MAX_NAMED).map(inline).join(', ')
  if (paths.length === 1) return `Submodule ${named}`
  return `Submodules ${named}${paths.length > MAX_NAMED ? ` and ${count(paths.length - MAX_NAMED, 'other')}` : ''}`
}
