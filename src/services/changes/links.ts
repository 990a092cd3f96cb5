// What a new symbolic link may lead to. Tools resolve links before they admit a path, but other programs just follow them.
import {basename, dirname, join, resolve} from 'node:path'
import {tryEntryAt, tryToList} from '../../base/entries.ts'
import {ToolError} from '../../base/errors.ts'
import {MAX_LINKS, tryRealPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import type {ChangeSet} from './change-set.ts'
import {showInline} from './path-names.ts'
import {finalPathOf, type LinkStep} from './steps.ts'

/** `targetAt` tells the links as they will be, since one new link can lead through another. */
export function refuseIfLinkLeadsAstray(
  {path, target}: Pick<LinkStep, 'path' | 'target'>,
  targetAt: (path: string) => string | undefined,
  boundary: Boundary,
): void {
  const {end, links} = follow(path, targetAt)
  const what = `The link ${showInline(path, boundary)} to ${inline(target)}`
  const hint = 'Leave that link out, or ask the user to make it.'
  if ([...links, end].some((place) => boundary.secrets.hasAlready(place)))
    throw new ToolError('denied', `${what} would lead to a secret`, hint)
  // Every virtualenv links to its interpreter.
  if (!boundary.contains(end) && !isProgram(end))
    throw new ToolError('outside_roots', `${what} would lead out of the roots`, hint, {roots: boundary.roots})
}

/** As the system does it, name by name: `..` after a link is the folder above its target. */
function follow(path: string, targetAt: (path: string) => string | undefined): {end: string; links: string[]} {
  const names = [basename(path)]
  const links: string[] = []
  let end = dirname(path)
  while (names.length > 0 && links.length < MAX_LINKS) {
    end = join(end, names.shift() ?? '')
    const target = targetAt(end)
    if (target === undefined) continue
    links.push(end)
    end = target.startsWith('/') ? '/' : dirname(end)
    names.unshift(...target.split('/'))
  }
  return {end, links}
}

function isProgram(path: string): boolean {
  const entry = tryEntryAt(path)
  return entry?.isFile() === true && (entry.mode & 0o005) === 0o005
}

/** The names that a link gives to what is in its folder. Under one of those, a file may run by itself. */
export function aliasesThrough({path, target}: LinkStep, {steps}: ChangeSet): string[] {
  const folder = tryRealPath(resolve(dirname(path), target))
  const prefix = `${folder}/`
  const arrivals = steps
    .map(finalPathOf)
    .filter((each) => each.startsWith(prefix) && !each.includes('/', prefix.length))
  const present = tryToList(folder).map(({name}) => name)
  return [...present, ...arrivals.map((each) => basename(each))].map((name) => join(path, name))
}
