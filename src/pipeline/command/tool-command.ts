import {Command} from '@oclif/core/command'
import {parse} from '@oclif/core/parser'
import type {Parameters} from '../../base/arguments/parameters.ts'
import {failure, type Reply} from '../../base/envelope.ts'
import {ToolError} from '../../base/errors.ts'
import {count, kebabCase, quoteClipped} from '../../base/wording.ts'
import {resolveOptions} from '../../services/config/options.ts'
import type {Caller, ToolCall} from '../call.ts'
import {runTool} from '../run-tool.ts'
import type {Tool} from '../tool.ts'
import {readWords, shieldWords} from './argv.ts'
import {argsOf, flagsOf, globalFlags, positionalsOf} from './flags.ts'
import {gatherInput} from './input.ts'

/** An oclif command that runs its tool through the pipeline. It returns the reply; printing is the front end's. */
export class ToolCommand extends Command {
  static tool: Tool
  static override baseFlags = globalFlags()

  async run(caller: Caller = undefined as never): Promise<Reply> {
    const {tool, flags: ownFlags} = this.ctor as typeof ToolCommand
    try {
      const {args, flags} = await this.#parseArgv()
      const typed = [...Object.entries(args), ...Object.entries(flags).filter(([name]) => name in ownFlags)]
      const readInput = (): Promise<Record<string, unknown>> => gatherInput(typed, flags.input as string | undefined)
      return await this.perform(tool, {
        readInput,
        options: await resolveOptions({flags, env: caller.surroundings.env}),
        ...caller,
      })
    } catch (error) {
      return failure(tool.name, error)
    }
  }

  protected perform(tool: Tool, call: ToolCall): Promise<Reply> {
    return runTool(tool, call)
  }

  /** Unlike `Command.parse`, this needs no loaded plugin config. */
  async #parseArgv(): Promise<{args: Record<string, unknown>; flags: Record<string, unknown>}> {
    const {tool, args, flags: ownFlags, baseFlags} = this.ctor as typeof ToolCommand
    const flags = {...ownFlags, ...baseFlags}
    const words = readWords(this.argv, flags)
    const argv = shieldWords(words, flags)
    const positionals = positionalsOf(tool)
    const extra = words.filter(({flag}) => flag === undefined)[positionals.length]
    if (extra) {
      const hint = `${this.id} takes ${count(positionals.length, 'value')} without a flag. Name the others with flags, and quote a value that has spaces or wildcards.`
      throw new ToolError('invalid_input', `Unexpected argument ${quoteClipped(extra.value ?? '')}`, hint)
    }
    this.parsed = true
    return parse(argv, {args, flags}).catch((error: Error) => {
      throw new ToolError('invalid_input', error.message, `See gtools ${this.id} --help.`)
    })
  }
}

/** Builds a tool's oclif command from its definition. */
export function defineTool<P extends Parameters>(definition: Tool<P>): typeof ToolCommand {
  const tool = definition as unknown as Tool
  return class extends ToolCommand {
    static override tool = tool
    static override id = kebabCase(tool.name)
    static override aliases = tool.aliases ?? []
    static override description = tool.description
    static override flags = flagsOf(tool)
    static override args = argsOf(tool)
  }
}
