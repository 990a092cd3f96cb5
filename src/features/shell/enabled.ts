import {ToolError} from '../../base/errors.ts'
import type {Config} from '../../services/config/config.ts'

export const isShellEnabled = (config: Config): boolean => config.shell?.enabled === true

export function refuseIfShellIsOff(config: Config): void {
  if (isShellEnabled(config)) return
  throw new ToolError('denied', 'The shell is off', 'Only the user can turn it on, with shell.enabled in the config.')
}
