import {version} from '../../../package.json'
import {exitStatus, failure, type Reply} from '../../base/envelope.ts'
import {ToolError} from '../../base/errors.ts'
import {surroundingsOf} from '../../base/surroundings.ts'
import {snakeCase} from '../../base/wording.ts'
import {readWords, type Word} from '../../pipeline/command/argv.ts'
import {globalFlags} from '../../pipeline/command/flags.ts'
import type {Asker} from '../../services/access/prompt.ts'
import {readOption} from '../../services/config/options.ts'
import {onStrayError} from '../catalogue/extensions/stray-errors.ts'
import {type CommandClass, loadCommand, toolbox} from '../catalogue/registry.ts'
import {finish, finishAtExit, isTerminal, render, stderrNotice} from './output.ts'

type CommandConfig = ConstructorParameters<CommandClass>[1]

async function main(argv: string[]): Promise<void> {
  // Options may stand before the command. Which of the later words are values depends on the command.
  let words = readWords(argv, globalFlags())
  const name = words.find(({flag}) => flag === undefined)
  const answer = async (reply: Reply): Promise<void> =>
    finish(await render(reply, formatOf(words)), exitStatus(reply.envelope), stderrNotice(reply))
  const failed = (error: unknown, warnings?: string[]): Reply =>
    failure(snakeCase(name?.value ?? 'gtools'), error, warnings)
  const fail = async (error: unknown): Promise<void> =>
    answer(failed(error, (await toolbox().catch(() => undefined))?.takeWarnings()))
  onStrayError((error) => answer(failed(error)))
  process.on('exit', () => {
    const cause = new ToolError(
      'failed',
      'The process ended without an answer',
      'Ask the user whether an extension calls process.exit.',
    )
    finishAtExit(failed(cause), formatOf(words))
  })

  try {
    const command = name?.value === undefined ? undefined : await loadCommand(name.value)
    const rest = argv.filter((_, index) => index !== name?.index)
    words = readWords(rest, {...command?.flags, ...globalFlags()})
    const has = (...flags: string[]): boolean => words.some(({flag = ''}) => flags.includes(flag))
    if (has('--version')) return finish(`gtools ${version}\n`, 0)
    if (has('--help', '-h')) return finish(await (await import('./manual/help.ts')).help(command), 0)
    if (!command) throw new ToolError('invalid_input', 'No command was given', 'gtools --help lists the commands.')
    const ask: Asker = async (prompt, signal) => (await import('./prompt.ts')).askAtTerminal(prompt, signal)
    const hasTerminal = (await isTerminal(2)) && (await isTerminal(0))
    const caller = {
      surroundings: surroundingsOf(process.cwd(), process.env),
      cancel: cancelledBySignals(),
      askUser: hasTerminal ? ask : undefined,
      toolbox: await toolbox(),
    }
    // Loading oclif's config, which discovers plugins, would take longer than most calls.
    await answer(await new command(rest, {bin: 'gtools'} as CommandConfig).run(caller))
  } catch (error) {
    await fail(error)
  }
}

/** Read apart from the other options, as even a bad command line is answered in the format asked for. */
const formatOf = (words: Word[]): string | undefined =>
  readOption('format', {flags: {format: words.findLast(({flag}) => flag === '--format')?.value}, env: process.env})

function cancelledBySignals(): AbortSignal {
  const controller = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort())
  return controller.signal
}

void main(process.argv.slice(2))
