import {version} from '../../package.json'
import {type CommandClass, extensions, loadCommand, toolbox} from '../catalogue/registry.ts'
import {readWords, type Word} from '../core/command/argv.ts'
import {globalFlags} from '../core/command/flags.ts'
import {exitStatus, failure, type Reply} from '../core/envelope.ts'
import {ToolError} from '../core/errors.ts'
import {onStrayError} from '../core/process/stray-errors.ts'
import type {Asker} from '../core/prompt.ts'
import {setting} from '../core/settings/options.ts'
import {snakeCase} from '../core/wording.ts'
import {asideOf, finish, finishAtExit, isTerminal, render} from './output.ts'

type CommandConfig = ConstructorParameters<CommandClass>[1]

async function main(argv: string[]): Promise<void> {
  // Options may stand before the command. Which of the later words are values depends on the command.
  let words = readWords(argv, globalFlags())
  const name = words.find(({flag}) => flag === undefined)
  const answer = async (reply: Reply): Promise<void> =>
    finish(await render(reply, formatOf(words)), exitStatus(reply.envelope), asideOf(reply.envelope))
  const failed = (error: unknown, warnings?: string[]): Reply =>
    failure(snakeCase(name?.value ?? 'gtools'), error, warnings)
  const fail = async (error: unknown): Promise<void> =>
    answer(failed(error, (await extensions().catch(() => undefined))?.warnings))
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
    const caller = {cancel: cancelledBySignals(), ask: hasTerminal ? ask : undefined, toolbox: await toolbox()}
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
