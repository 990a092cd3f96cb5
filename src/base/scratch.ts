import {mkdirSync, mkdtempSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {ToolError} from './errors.ts'
import {type Environment, isPrivateFolder, socketFolders} from './folders.ts'

/** For sockets and short-lived files. It is made if need be. */
export function runtimeFolder(env: Environment): string {
  const [folder = ''] = socketFolders(env)
  mkdirSync(folder, {recursive: true, mode: 0o700})
  if (isPrivateFolder(folder)) return folder
  throw new ToolError(
    'denied',
    `${folder} is not this user's alone`,
    'Ask the user to remove it, or to set XDG_RUNTIME_DIR.',
  )
}

/** A private folder that is removed when the call ends. */
export function scratchFolder({env, signal}: {env: Environment; signal: AbortSignal}): string {
  signal.throwIfAborted()
  const folder = mkdtempSync(join(runtimeFolder(env), 'scratch-'))
  signal.addEventListener('abort', () => rmSync(folder, {recursive: true, force: true}))
  return folder
}
