// The shell, which is off until the config turns it on. sandbox/ decides what a command sees, overlay/ catches what it
// writes, and jobs/ runs it and answers for it.
import {ToolError} from '../../base/errors.ts'
import type {Config} from '../../services/config/config-schema.ts'

export const isShellEnabled = (config: Config): boolean => config.shell?.enabled === true

export function refuseIfShellIsOff(config: Config): void {
  if (isShellEnabled(config)) return
  throw new ToolError('denied', 'The shell is off', 'Only the user can turn it on, with shell.enabled in the config.')
}
