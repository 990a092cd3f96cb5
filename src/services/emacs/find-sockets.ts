import {readdirSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {type Environment, isPrivateFolder, socketFolders, usualSocketFolder} from '../../base/folders.ts'
import {isRunning} from '../../base/process/liveness.ts'

/** The sockets on which a bridge listens, the newest first. */
export function findSockets(env: Environment): string[] {
  if (env.GTOOLS_EMACS === 'none') return []
  if (env.GTOOLS_EMACS) return [env.GTOOLS_EMACS]
  const startOf = (socket: string): number => statSync(socket, {throwIfNoEntry: false})?.mtimeMs ?? 0
  const usual = env.XDG_RUNTIME_DIR === undefined ? [usualSocketFolder()] : []
  return [...usual, ...socketFolders(env)]
    .filter(isPrivateFolder)
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => /^emacs-\d+$/.test(name) && isRunning(Number(name.slice('emacs-'.length))))
        .map((name) => join(folder, name)),
    )
    .sort((a, b) => startOf(b) - startOf(a))
}
