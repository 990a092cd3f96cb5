// Which of a command's writes git would ignore. Those are its outputs, as opposed to changes of the project's sources.
import {dirname, join, relative} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {addToGroup} from '../../../base/groups.ts'
import {ancestry, entryAt, isWithin, workTreeOf} from '../../../base/paths.ts'
import {readPart} from '../../../services/text/file.ts'
import {type GitContext, joinNames, openRepository} from '../../git/repository.ts'
import type {OverlayLayers, WrittenEntry} from './upper.ts'

const READ_IGNORE_BYTES = 1000

/** The folders that hold a name, the outermost first. */
export const foldersAbove = (name: string): string[] => [...ancestry(dirname(name))].slice(0, -1).reverse()

/** The names of the ignored entries, and of the ignored folders above any entry. Outside a repository there are none. */
export async function findIgnored(
  written: WrittenEntry[],
  {project, upper, lower}: OverlayLayers,
  context: GitContext,
): Promise<Set<string>> {
  const folders = new Set(written.flatMap(({name}) => foldersAbove(name)))
  for (const {name, kind, real} of written)
    if (kind === 'folder' || (kind === 'nothing' && real === 'folder')) folders.add(name)
  // git refuses to judge a path that runs through a real link.
  const replaced = new Set(
    written.filter(({kind, real}) => kind === 'folder' && real === 'other').map(({name}) => name),
  )
  const names = [...new Set([...folders, ...written.map(({name}) => name)])].filter(
    (name) => !name.split('/').includes('.git') && ![name, ...foldersAbove(name)].some((each) => replaced.has(each)),
  )

  const workTrees = new Map<string, string | undefined>()
  const byWorkTree = new Map<string, string[]>()
  for (const name of names) {
    const folder = dirname(join(project, name))
    if (!workTrees.has(folder)) workTrees.set(folder, workTreeOf(folder))
    const top = workTrees.get(folder)
    if (top !== undefined && isWithin(project, top)) addToGroup(byWorkTree, top, name)
  }

  const selfIgnoring = new Set(
    [...folders].filter((folder) => ignoresItself(folder, project, [upper, ...lower.slice(1)])),
  )
  const ignored = new Set(names.filter((name) => [name, ...foldersAbove(name)].some((each) => selfIgnoring.has(each))))
  for (const [top, own] of byWorkTree) {
    const spell = (name: string): string => relative(top, join(project, name)) + (folders.has(name) ? '/' : '')
    const found = await checkIgnore(top, own.map(spell), context)
    for (const name of own) if (found.has(spell(name))) ignored.add(name)
  }
  return ignored
}

/** The caches of pytest, ruff and mypy, and a virtualenv, bring their own `.gitignore`, which the real project lacks. */
function ignoresItself(folder: string, project: string, layers: string[]): boolean {
  if (entryAt(join(project, folder))) return false
  const file = layers.map((layer) => join(layer, folder, '.gitignore')).find((path) => entryAt(path)?.isFile())
  return file !== undefined && /^\*$/m.test(readPart(file, 0, READ_IGNORE_BYTES).bytes.toString())
}

/** With its index, check-ignore would compare each name with each tracked file. */
async function checkIgnore(top: string, names: string[], context: GitContext): Promise<Set<string>> {
  const ignored = new Set<string>()
  try {
    const {repository} = await openRepository({path: context.boundary.admit(top)}, context)
    // `./` keeps a name that starts with a colon from being read as a pathspec's magic.
    const input = joinNames(names.map((name) => `./${name}`))
    const options = {input, succeeded: ({status}: {status: number}) => status <= 1}
    for await (const name of repository.fields(['check-ignore', '--no-index', '--stdin', '-z'], options))
      ignored.add(name.slice(2))
    if (ignored.size === 0) return ignored
    for await (const tracked of repository.fields(['ls-files', '-z'])) {
      if (ignored.delete(tracked)) for (const folder of foldersAbove(tracked)) ignored.delete(`${folder}/`)
    }
    return ignored
  } catch (error) {
    // Where git cannot be asked, nothing counts as ignored.
    if (!(error instanceof ToolError) || context.signal.aborted) throw error
    return new Set()
  }
}
