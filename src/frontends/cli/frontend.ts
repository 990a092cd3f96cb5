// The oclif hook `frontend`: what this process lends to the command that it runs.
import {isatty} from 'node:tty'
import {ToolError} from '../../base/errors.ts'
import {type Environment, foldersOf} from '../../base/folders.ts'
import {surroundingsOf} from '../../base/surroundings.ts'
import type {Frontend} from '../../pipeline/command/tool-command.ts'
import type {Asker} from '../../services/access/prompt.ts'
import {Catalogue} from '../catalogue/catalogue.ts'
import {listBuiltInCommands} from './oclif-config.ts'
import {printReply} from './output.ts'

/** The caller's environment, copied before anything in this process has added to it. */
export const STARTING_ENV: Environment = {...process.env}

let catalogue: Promise<Catalogue> | undefined

/** Extensions are modules, and so run once in a process. */
export function openCatalogue(): Promise<Catalogue> {
  catalogue ??= Catalogue.withExtensions(listBuiltInCommands, foldersOf(STARTING_ENV).extensions)
  return catalogue
}

export default async function lendFrontend(): Promise<Frontend> {
  const askUser: Asker = async (prompt, signal) => (await import('./prompt.ts')).askAtTerminal(prompt, signal)
  return {
    caller: {
      surroundings: surroundingsOf(readWorkingDirectory(), STARTING_ENV),
      cancel: cancelOnSignals(),
      askUser: isatty(0) && isatty(2) ? askUser : undefined,
      toolbox: await openCatalogue(),
    },
    print: printReply,
  }
}

function readWorkingDirectory(): string {
  try {
    return process.cwd()
  } catch {
    throw new ToolError('not_found', 'The working directory no longer exists', 'Call from a folder that does.')
  }
}

function cancelOnSignals(): AbortSignal {
  const controller = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort())
  return controller.signal
}
