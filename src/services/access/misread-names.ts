// Node reads a name that is not UTF-8 with U+FFFD for each bad byte. That spells another name, which looks the same.
import {isUtf8} from 'node:buffer'
import {readdirSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {ancestry, entryAt} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'

/** Such a name may come from the working directory, a link's target, the command line or an earlier answer. */
export function refuseIfMisread(path: string): void {
  if (!path.includes('\ufffd')) return
  const misread = [...ancestry(path)].findLast((each) => basename(each).includes('\ufffd') && !isMeant(each))
  if (misread === undefined) return
  throw new ToolError(
    'invalid_input',
    `The name of ${inline(misread)} is not UTF-8, so no call can name it or anything in it`,
    'Ask the user to rename it, as with convmv. If it is the working directory, call from another.',
  )
}

/** A name may really have U+FFFD in it. It is taken at its word if it exists, and no other name reads the same. */
function isMeant(path: string): boolean {
  if (!entryAt(path)) return false
  const names = readdirSync(dirname(path), {encoding: 'buffer'})
  return !names.some((name) => !isUtf8(name) && name.toString() === basename(path))
}
