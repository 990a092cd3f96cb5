// The command line. It loads oclif's config, finds the command in the `Catalogue`, and has oclif run it. The command
// prints its own reply, through the `Frontend` that frontend.ts lends it. Whatever goes wrong before that, or beside it,
// is printed here, so that every call ends in one envelope.
import type {Command} from '@oclif/core/command'
import type {Config} from '@oclif/core/config'
import {version} from '../../../package.json'
import {failure, type Reply} from '../../base/envelope.ts'
import {ToolError} from '../../base/errors.ts'
import {snakeCase} from '../../base/wording.ts'
import {readFormat, readWords} from '../../pipeline/command/argv.ts'
import {globalFlags} from '../../pipeline/command/flags.ts'
import {type Catalogue, loadCommand} from '../catalogue/catalogue.ts'
import {onStrayError} from '../catalogue/extensions/stray-errors.ts'
import {openCatalogue, STARTING_ENV} from './frontend.ts'
import {loadConfigFor} from './oclif-config.ts'
import {printAtExit, printOnce, printReply} from './output.ts'

async function main(argv: string[]): Promise<void> {
  // Options may stand before the command. Which of the later words are values depends on the command.
  let words = readWords(argv, globalFlags())
  const name = words.find(({flag}) => flag === undefined)
  const hasFlag = (...flags: string[]): boolean => words.some(({flag = ''}) => flags.includes(flag))
  const format = (): string | undefined => readFormat(words, STARTING_ENV)
  const toFailure = (error: unknown, warnings?: string[]): Reply =>
    failure(snakeCase(name?.value ?? 'gtools'), error, warnings)

  onStrayError((error) => printReply(toFailure(error), format()).then(exit))
  process.on('exit', () => {
    const hint = 'Ask the user whether an extension calls process.exit.'
    printAtExit(toFailure(new ToolError('failed', 'The process ended without an answer', hint)), format())
  })

  let catalogue: Catalogue | undefined
  try {
    const config = await loadConfigFor(name?.value)
    catalogue = await openCatalogue()
    const command = name?.value === undefined ? undefined : await findCommand(name.value, config, catalogue)
    const commandClass = command && (await loadCommand(command))
    const rest = argv.filter((_, index) => index !== name?.index)
    words = readWords(rest, {...globalFlags(), ...commandClass?.flags})

    if (hasFlag('--version')) {
      await printOnce(`gtools ${version}\n`)
    } else if (hasFlag('--help', '-h')) {
      const {commandHelp, overviewHelp} = await import('./help.ts')
      await printOnce(
        commandClass ? commandHelp(commandClass.tool, config) : overviewHelp(await catalogue.listCommands(), config),
      )
    } else if (command) {
      await config.runCommand(command.id, rest, command)
    } else {
      throw new ToolError('invalid_input', 'No command was given', 'gtools --help lists the commands.')
    }
  } catch (error) {
    await printReply(toFailure(error, catalogue?.takeWarnings()), format())
  }
}

/** The catalogue is asked only where oclif's answer may be wrong, as it must list every command to give its own. */
async function findCommand(name: string, config: Config, catalogue: Catalogue): Promise<Command.Loadable> {
  const [only] = config.commands
  return only && config.isSingleCommandCLI && !catalogue.isAltered(name) ? only : catalogue.findCommand(name)
}

/** An extension may have left a timer or a connection behind, which must not keep the caller waiting. */
const exit = (): never => process.exit()

void main(process.argv.slice(2)).then(exit)
