import {mkdtempSync, readdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {systemCode, ToolError} from './errors.ts'
import {type Environment, isPrivateFolder, socketFolders} from './folders.ts'
import {makePrivateFolder} from './make-folder.ts'

/** For sockets and short-lived files. It is made if need be. */
export function runtimeFolder(env: Environment): string {
  const [folder = ''] = socketFolders(env)
  makePrivateFolder(folder)
  if (isPrivateFolder(folder)) return folder
  throw new ToolError(
    'denied',
    `${folder} is not this user's alone`,
    'Ask the user to remove it, or to set XDG_RUNTIME_DIR.',
  )
}

/** A private folder that is removed when the call ends. If gtools is killed, the next call that needs one removes it. */
export function scratchFolder({env, signal}: {env: Environment; signal: AbortSignal}): string {
  signal.throwIfAborted()
  const parent = runtimeFolder(env)
  for (const name of readdirSync(parent).filter(isAbandoned)) removeScratch(join(parent, name))
  const folder = mkdtempSync(join(parent, `scratch-${process.pid}-`))
  signal.addEventListener('abort', () => removeScratch(folder))
  return folder
}

function isAbandoned(name: string): boolean {
  const owner = /^scratch-(\d+)-/.exec(name)?.[1]
  if (owner === undefined) return false
  try {
    process.kill(Number(owner), 0)
    return false
  } catch (error) {
    return systemCode(error) === 'ESRCH'
  }
}

export function removeScratch(folder: string): void {
  try {
    rmSync(folder, {recursive: true, force: true})
  } catch {
    // A dying program may still write there. That is no reason to fail a call, and a later one tries again.
  }
}
