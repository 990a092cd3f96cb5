import {existsSync, lstatSync, readlinkSync, realpathSync, type Stats, statSync} from 'node:fs'
import {basename, dirname, join, resolve} from 'node:path'
import {systemCode, ToolError} from './errors.ts'

/** As many as Linux follows in one path. */
export const MAX_LINKS = 40

/** A path that tools may reach. */
export interface AdmittedPath {
  /** Absolute, with links resolved. */
  real: string
  /** As results name it. */
  shown: string
  /** Absolute, through the links that the caller went through. */
  spelt: string
  /** It ends in a slash. */
  claimsFolder: boolean
}

/** A path that a tool came across by itself, inside one that was admitted. */
export type NamedPath = Pick<AdmittedPath, 'real' | 'shown'>

export const asPrefix = (folder: string): string => (folder.endsWith('/') ? folder : `${folder}/`)

/** A sandbox asks this thousands of times, and the first test mostly spares the new string. */
export const isWithin = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path === folder || path.startsWith(asPrefix(folder)))

export const liesInAny = (folders: string[], path: string): boolean => folders.some((folder) => isWithin(folder, path))

/** Without those that lie in another. */
export function outermost(paths: string[]): string[] {
  const unique = [...new Set(paths)]
  return unique.filter((path) => !unique.some((other) => other !== path && isWithin(other, path)))
}

/** What is at a path, without following a link there. Undefined when there is nothing. */
export function entryAt(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, {throwIfNoEntry: false})
  } catch (error) {
    if (systemCode(error) === 'ENOTDIR') return undefined
    throw error
  }
}

/** Resolves every link in an absolute path, also where the path or a link's target does not exist. */
export function realPath(path: string, linksFollowed = 0): string {
  try {
    if (existsSync(path)) return realpathSync.native(path)
  } catch {
    // It has gone since, or a folder on the way may not be searched.
  }
  if (linksFollowed > MAX_LINKS) {
    throw new ToolError('failed', 'The path runs through a loop of symbolic links', 'Inspect it with list_directory.')
  }
  const parent = realPath(dirname(path), linksFollowed)
  const entry = join(parent, basename(path))
  const target = linkTarget(entry)
  return target === undefined ? entry : realPath(resolve(parent, target), linksFollowed + 1)
}

/** The same, but a link at the end of the path is kept. */
export const realEntry = (path: string): string => join(realPath(dirname(path)), basename(path))

export const holdsHome = (folder: string, {home}: {home: string}): boolean => isWithin(folder, realPath(home))

export function tryRealPath(path: string): string {
  try {
    return realPath(path)
  } catch {
    return path
  }
}

export function linkTarget(path: string): string | undefined {
  try {
    // An exception costs ten times as much as this look.
    return entryAt(path)?.isSymbolicLink() ? readlinkSync(path) : undefined
  } catch {
    return undefined
  }
}

/** The path itself, then each folder above it. */
export function* ancestry(path: string): Generator<string> {
  yield path
  if (path !== dirname(path)) yield* ancestry(dirname(path))
}

/** The git work tree that holds a path. It is found without git, so no repository's config has a say. */
export function workTreeOf(path: string): string | undefined {
  for (const folder of ancestry(path)) {
    const marker = join(folder, '.git')
    if (existsSync(marker) && (statSync(marker).isFile() || existsSync(join(marker, 'HEAD')))) return folder
  }
  return undefined
}

/** Relative to the working directory when inside it, so that the path can be passed back as it is. */
export function shownFrom(workingDirectory: string, absolutePath: string): string {
  if (!isWithin(workingDirectory, absolutePath)) return absolutePath
  const relative = absolutePath.slice(asPrefix(workingDirectory).length) || '.'
  return /^~(\/|$)/.test(relative) ? `./${relative}` : relative
}
