import {version} from '../../package.json'
import {readWords, type Word} from '../core/command/argv.ts'
import {globalFlags} from '../core/command/flags.ts'
import {exitStatus, failure, type Reply} from '../core/envelope.ts'
import {ToolError} from '../core/errors.ts'
import type {Question} from '../core/permissions/approval.ts'
import {setting} from '../core/settings/options.ts'
import {snakeCase} from '../core/wording.ts'
import {asideOf, finish, isTerminal, render} from './output.ts'
import {type CommandClass, loadCommand} from './registry.ts'

type CommandConfig = ConstructorParameters<CommandClass>[1]

async function main(argv: string[]): Promise<void> {
  // Options may stand before the command. Which of the later words are values depends on the command.
  let words = readWords(argv, globalFlags())
  const name = words.find(({flag}) => flag === undefined)
  const answer = async (reply: Reply): Promise<void> =>
    finish(await render(reply, formatOf(words)), exitStatus(reply.envelope), asideOf(reply.envelope))
  const fail = (error: unknown): Promise<void> => answer(failure(snakeCase(name?.value ?? 'gtools'), error))
  process.on('uncaughtException', fail)

  try {
    const command = name?.value === undefined ? undefined : await loadCommand(name.value)
    const rest = argv.filter((_, index) => index !== name?.index)
    words = readWords(rest, {...command?.flags, ...globalFlags()})
    const has = (...flags: string[]): boolean => words.some(({flag = ''}) => flags.includes(flag))
    if (has('--version')) return finish(`gtools ${version}\n`, 0)
    if (has('--help', '-h')) return finish(await (await import('./manual/help.ts')).help(command), 0)
    if (!command) throw new ToolError('invalid_input', 'No command was given', 'gtools --help lists the commands.')
    const cancel = cancelledBySignals()
    const askUser = async (question: Question): Promise<boolean> =>
      (await import('./prompt.ts')).askAtTerminal(question, cancel)
    const caller = (await isTerminal(2)) && (await isTerminal(0)) ? {cancel, askUser} : {cancel}
    // Loading oclif's config, which discovers plugins, would take longer than most calls.
    await answer(await new command(rest, {bin: 'gtools'} as CommandConfig).run(caller))
  } catch (error) {
    await fail(error)
  }
}

/** Read apart from the other options, as even a bad command line is answered in the format asked for. */
const formatOf = (words: Word[]): string | undefined =>
  setting('format', {format: words.findLast(({flag}) => flag === '--format')?.value})

function cancelledBySignals(): AbortSignal {
  const controller = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort())
  return controller.signal
}

void main(process.argv.slice(2))
