import {basename, delimiter, dirname} from 'node:path'
import type {Warn} from '../../../../base/answer.ts'
import {liesInAny, tryRealPath} from '../../../../base/paths.ts'
import {findOnPath} from '../../../../base/process/programs.ts'
import {inline, listSome} from '../../../../base/wording.ts'
import type {Toolchain} from './toolchain.ts'

/**
 * Where one of the user's programs is missing, a shell takes the next of that name, and nothing fails. So that is said
 * whatever the command does. Returns all the programs that are missing.
 */
export function warnOfStandIns({searchPath, leftOut, stranded}: Toolchain, covered: string[], warn: Warn): string[] {
  const realFolders = searchPath.map(tryRealPath)
  const masked = covered.filter((path) => realFolders.includes(dirname(path)))
  const missing = [...leftOut, ...masked]
  const isMissing = (path: string): boolean => missing.includes(path) || liesInAny(masked, tryRealPath(path))
  const find = (name: string, accepts?: (path: string) => boolean): string | undefined =>
    findOnPath([name], [...searchPath, '/usr/bin', '/bin'].join(delimiter), accepts)
  const replaced = [...new Set(missing.map((path) => basename(path)))].flatMap((name) => {
    const own = find(name)
    const standIn = own !== undefined && isMissing(own) ? find(name, (path) => !isMissing(path)) : undefined
    return own && standIn ? `${inline(standIn)} runs in place of ${inline(own)}` : []
  })
  if (replaced.length > 0)
    warn(
      `In the sandbox, ${listSome(replaced)}. The user can add the folder where theirs really lies to shell.folders in the config, unless it is a secret.`,
    )
  return [...missing, ...stranded]
}
