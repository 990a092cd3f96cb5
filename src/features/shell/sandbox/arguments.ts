// The arguments of bubblewrap. Nothing is there but what is mounted, and later mounts cover earlier ones.

import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {tryEntryAt} from '../../../base/entries.ts'
import type {Environment} from '../../../base/folders.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {isWithin} from '../../../base/paths.ts'
import {replaceFile} from '../../../base/replace-file.ts'
import {runtimeFolder} from '../../../base/scratch.ts'
import {shortHash} from '../../../base/wording.ts'
import type {Exposure} from './places/exposure.ts'

export const CACHE = '/var/cache'

export const ISOLATION = [
  '--unshare-all',
  '--die-with-parent',
  '--new-session',
  '--as-pid-1',
  '--cap-drop',
  'ALL',
  '--clearenv',
]

export interface SandboxLayout {
  exposure: Exposure
  cache?: string
  /** What cannot be written in the project. */
  readOnly?: string[]
  covered: string[]
  folder: string
  variables: Record<string, string>
}

/** Returns the arguments that come before the project's own mount, and those that come after it. */
export function listArguments(layout: SandboxLayout, env: Environment): {before: string[]; after: string[]} {
  const {exposure, cache, readOnly = [], covered, folder, variables} = layout
  const bindReadOnly = (path: string): string[] => ['--ro-bind', path, path]
  const symlink = ({path, target}: {path: string; target: string}): string[] => ['--symlink', target, path]
  const empty = fileWith('', env)
  const cover = (path: string): string[] => {
    const entry = tryEntryAt(path)
    if (!entry?.isDirectory()) return entry ? ['--ro-bind', empty, path] : []
    // To remount costs several times as much, and there may be hundreds, one for each package of Emacs.
    return isWithin(exposure.limits.project, path) ? ['--tmpfs', path, '--remount-ro', path] : ['--tmpfs', path]
  }
  const copies = [...exposure.copies].filter(([path]) => !exposure.shows(path))
  return {
    before: [
      ...ISOLATION,
      ...exposure.systemFolders.flatMap(bindReadOnly),
      ...exposure.systemLinks.flatMap(symlink),
      ...['--tmpfs', '/tmp', ...(exposure.hasHome ? ['--tmpfs', exposure.limits.home] : [])],
      ...exposure.mounts.flatMap(bindReadOnly),
      ...copies.flatMap(([path, text]) => ['--ro-bind', fileWith(text, env), path]),
      ...exposure.links.filter(({path}) => !exposure.copies.has(path)).flatMap(symlink),
      ...(cache ? ['--bind', cache, CACHE] : []),
    ],
    after: [
      ...readOnly.flatMap(bindReadOnly),
      ...covered.flatMap(cover),
      ...['--proc', '/proc', '--remount-ro', '/proc', '--dev', '/dev', '--remount-ro', '/', '--chdir', folder],
      ...Object.entries(variables).flatMap(([name, value]) => ['--setenv', name, value]),
    ],
  }
}

/** Returns a file with this text, which outlasts the call, as a job may. */
function fileWith(text: string, env: Environment): string {
  const folder = join(runtimeFolder(env), 'sandbox-files')
  const file = join(folder, shortHash(text))
  if (existsSync(file)) return file
  makePrivateFolder(folder)
  replaceFile(file, text, 0o644)
  return file
}
