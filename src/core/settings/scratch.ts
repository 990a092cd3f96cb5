import {mkdirSync, mkdtempSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {ToolError} from '../errors.ts'
import {isPrivateFolder, socketFolders} from './folders.ts'

/** For sockets and short-lived files. It is made if need be. */
export function runtimeFolder(): string {
  const [folder = ''] = socketFolders()
  mkdirSync(folder, {recursive: true, mode: 0o700})
  if (isPrivateFolder(folder)) return folder
  throw new ToolError(
    'denied',
    `${folder} is not this user's alone`,
    'Ask the user to remove it, or to set XDG_RUNTIME_DIR.',
  )
}

/** A private folder that is removed when the call ends. */
export function scratchFolder(callEnd: AbortSignal): string {
  callEnd.throwIfAborted()
  const folder = mkdtempSync(join(runtimeFolder(), 'scratch-'))
  callEnd.addEventListener('abort', () => rmSync(folder, {recursive: true, force: true}))
  return folder
}
