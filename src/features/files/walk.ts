import {type Dirent, readdirSync} from 'node:fs'
import {systemCode} from '../../base/errors.ts'
import {asPrefix} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {isReportable} from './entry.ts'

export interface Walk {
  /** 1 is the folder's own entries. */
  maxDepth: number
  hidden: boolean
  /** Which entries to yield. Folders are entered either way. */
  includes(entry: Dirent): boolean
}

/** The paths below a folder, each folder before its content, in order of name. Links and `.git` are not entered. */
export async function* walk(
  folder: string,
  options: Walk,
  context: Confinement & {softDeadline: AbortSignal},
  depth = 1,
): AsyncGenerator<string> {
  await new Promise(setImmediate)
  context.softDeadline.throwIfAborted()
  const prefix = asPrefix(folder)
  for (const entry of depth === 1 ? entriesOf(folder) : entriesIfReadable(folder, context)) {
    if (!options.hidden && entry.name.startsWith('.')) continue
    const path = prefix + entry.name
    if (!isReportable(path, context)) continue
    if (options.includes(entry)) yield path
    if (depth < options.maxDepth && entry.isDirectory() && entry.name !== '.git')
      yield* walk(path, options, context, depth + 1)
  }
}

const entriesOf = (folder: string): Dirent[] =>
  readdirSync(folder, {withFileTypes: true}).sort((a, b) => (a.name < b.name ? -1 : 1))

function entriesIfReadable(folder: string, context: Confinement): Dirent[] {
  try {
    return entriesOf(folder)
  } catch (error) {
    context.warn(`Could not list ${inline(context.boundary.show(folder))} (${systemCode(error)}).`)
    return []
  }
}
