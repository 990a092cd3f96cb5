// The Emacs that compiles, and where its libraries are.
import {isToolError} from '../../base/errors.ts'
import {findOnPath, findProgram} from '../../base/process/programs.ts'
import type {LispSettings} from '../../services/emacs/shapes.ts'
import {emacsPlacesIn} from '../shell/sandbox/toolchain/emacs-packages.ts'
import type {CompileContext} from './context.ts'

export interface UserEmacs extends LispSettings {
  /** Otherwise `loadPath` has only what the environment tells, and lacks the installed packages. */
  isRunning: boolean
}

type UserEmacsContext = Pick<CompileContext, 'bridge' | 'env' | 'warn'>

/** The one that runs, else the one on PATH. */
export async function findUserEmacs(context: UserEmacsContext): Promise<UserEmacs | undefined> {
  const running = await askRunningEmacs(context)
  if (running) return {...running, isRunning: true}
  const executable = findProgram('emacs', context.env)
  return executable === undefined ? undefined : {executable, ...emacsPlacesIn(context.env), isRunning: false}
}

async function askRunningEmacs({bridge, warn}: UserEmacsContext): Promise<LispSettings | undefined> {
  if (!bridge.exists) return undefined
  let obstacle = 'Emacs is busy'
  try {
    if (!bridge.wasBusy) {
      const settings = await bridge.callEmacs('lisp-settings')
      if (findOnPath([settings.executable], '/')) return settings
      obstacle = 'Its program is gone, as after an upgrade'
    }
  } catch (error) {
    if (!isToolError(error, 'emacs_unavailable')) throw error
    obstacle = error.message
  }
  warn(`The installed packages stand in for the load-path of the running Emacs. ${obstacle}.`)
  return undefined
}
