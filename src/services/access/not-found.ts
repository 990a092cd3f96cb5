import {opendirSync} from 'node:fs'
import {join} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {nearest} from '../../base/nearest.ts'
import {entryAt, type NamedPath, realPath} from '../../base/paths.ts'
import {clip, inline} from '../../base/wording.ts'
import type {Boundary} from './boundary.ts'

/** No deadline interrupts the search for a suggestion, so in a larger folder it may miss one. */
const MAX_SIBLINGS = 20_000

export function notFound(path: NamedPath, boundary: Boundary, problem = 'does not exist'): ToolError {
  const message = `${inline(clip(path.shown, 300))} ${problem}`
  if (/[*?]/.test(path.shown)) {
    return new ToolError(
      'not_found',
      message,
      'A path has no wildcards. Pass a file or a folder; find_file_by_name takes a glob.',
    )
  }
  const near = nearPath(path.real, boundary)
  const suggestion = near === undefined ? undefined : boundary.show(near)
  const hint =
    suggestion === undefined
      ? `Look for it with find_file_by_name. Relative paths start at ${inline(boundary.workingDirectory)}.`
      : `Did you mean ${inline(suggestion)}?${spellOutInvisible(suggestion)}`
  return new ToolError('not_found', message, hint, {suggestion})
}

/** Corrects each missing name on the way down, looking only where tools may. */
function nearPath(path: string, boundary: Boundary): string | undefined {
  let current = '/'
  try {
    for (const name of path.split('/').filter(Boolean)) {
      const folder = realPath(current)
      if (entryAt(join(folder, name))) {
        current = join(folder, name)
        continue
      }
      if (!boundary.contains(folder) || boundary.secrets.has(folder)) return undefined
      const siblings = firstNamesIn(folder).filter((sibling) => !boundary.secrets.has(join(folder, sibling)))
      const meant = nearest(name, siblings.sort())
      if (meant === undefined) return undefined
      current = join(folder, meant)
    }
    return boundary.admit(current).real === path ? undefined : current
  } catch {
    return undefined
  }
}

function firstNamesIn(path: string): string[] {
  const names: string[] = []
  const folder = opendirSync(path)
  try {
    for (let entry = folder.readSync(); entry && names.length < MAX_SIBLINGS; entry = folder.readSync())
      names.push(entry.name)
  } finally {
    folder.closeSync()
  }
  return names
}

/** A combining accent or an unusual space cannot be copied by eye. */
function spellOutInvisible(name: string): string {
  const invisible = /[\u0300-\u036f]|[\u00a0\u2000-\u200d\u202f\u3000\ufeff]/g
  const escaped = name.replace(invisible, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
  return escaped === name ? '' : ` In JSON it is spelt "${escaped}".`
}
