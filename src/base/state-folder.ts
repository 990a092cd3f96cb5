// A failure in the folder where gtools keeps its state must not pass for a fault of the call, or of the user's file.
import {existsSync, statSync} from 'node:fs'
import {diskError, messageOf, systemCode, ToolError, toToolError} from './errors.ts'
import {ancestry} from './paths.ts'
import {inline} from './wording.ts'

const REMEDY = 'Tell the user, who can mend that or set XDG_STATE_HOME to another folder.'

/** Runs work that touches nothing but `folder`, which is the state folder or lies in it. */
export function inStateFolder<Result>(folder: string, work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    throw explainStateError(error, folder)
  }
}

export function explainStateError(error: unknown, folder: string): unknown {
  const place = `gtools' state in ${inline(folder)}`
  if (!['ENOENT', 'ENOTDIR', 'EEXIST', 'EACCES', 'EPERM', 'ELOOP'].includes(systemCode(error) ?? ''))
    return diskError(error, folder, place) ?? error
  const code = toToolError(error).code === 'denied' ? 'denied' : 'failed'
  return new ToolError(code, `There is no way to keep ${place}: ${findObstacle(error, folder)}`, REMEDY, {path: folder})
}

function findObstacle(error: unknown, folder: string): string {
  const {path = folder, syscall} = error as NodeJS.ErrnoException
  const nearest = [...ancestry(path)].find((each) => existsSync(each)) ?? '/'
  if (systemCode(error) !== 'EACCES' && !statSync(nearest).isDirectory())
    return `${inline(nearest)} is a file, not a folder`
  return syscall === 'mkdir' ? `${inline(path)} cannot be made (${systemCode(error)})` : messageOf(error)
}
