import {join} from 'node:path'
import {execa} from 'execa'
import {PROJECT} from './sandbox.js'

/** Runs batch Emacs in the sandbox's project, with the package on its load path. `EMACS` chooses the executable. */
export function emacs(box, args, env = {}) {
  const loadPath = ['lisp', 'test/lisp'].flatMap((folder) => ['-L', join(PROJECT, folder)])
  return execa(process.env.EMACS ?? 'emacs', ['-Q', '--batch', ...loadPath, ...args], {
    cwd: box.project,
    env: {...box.env, ...env},
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
  })
}
