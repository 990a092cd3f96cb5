// A tool as an oclif command. `defineTool` derives the class from the tool's definition. In oclif's life cycle, `init`
// gets the `Frontend`, `run` parses the command line and calls the pipeline, `catch` turns any error into a reply, and
// `finally` prints the one reply that there then is.
import {Command} from '@oclif/core/command'
import type {Parameters} from '../../base/arguments/parameters.ts'
import {type Envelope, failure, type Reply} from '../../base/envelope.ts'
import {ToolError} from '../../base/errors.ts'
import {withConfigFile} from '../../base/surroundings.ts'
import {count, kebabCase, quoteClipped} from '../../base/wording.ts'
import {resolveOptions} from '../../services/config/options.ts'
import type {Caller, ToolCall} from '../call.ts'
import {runTool} from '../run-tool.ts'
import {type Tool, titleOf} from '../tool.ts'
import {readFormat, readWords, shieldWords} from './argv.ts'
import {argsOf, flagsOf, globalFlags, positionalsOf} from './flags.ts'
import {gatherInput} from './input.ts'

/** What the command line lends to a command. It lies in a layer above, and so comes through the hook `frontend`. */
export interface Frontend {
  caller: Caller
  print(reply: Reply, format: string | undefined): Promise<void>
}

/** oclif copies these into its manifest, so that help can list a command without loading it. */
export interface CommandFacts {
  summary: string
  category: string
  isUtility: boolean
}

export type ToolCommandClass = typeof ToolCommand & CommandFacts

export class ToolCommand extends Command {
  static override baseFlags = globalFlags()

  /** It is a getter, which keeps it out of the manifest. */
  static get tool(): Tool {
    throw new Error('A command must be made by defineTool')
  }

  readonly #definition = this.ctor as typeof ToolCommand
  readonly #allFlags = {...this.ctor.baseFlags, ...this.ctor.flags}
  readonly #words = readWords(this.argv, this.#allFlags)
  #frontend!: Frontend
  #reply: Reply | undefined

  override async init(): Promise<void> {
    await super.init()
    const {successes, failures} = await this.config.runHook('frontend', {})
    if (!successes[0]) throw failures[0]?.error
    this.#frontend = successes[0].result as Frontend
  }

  async run(): Promise<Envelope> {
    const {caller} = this.#frontend
    const {args, flags} = await this.#parseWords()
    const ownFlags = Object.entries(flags).filter(([name]) => name in this.ctor.flags)
    const configFile = 'config' in this.ctor.flags ? undefined : (flags.config as string | undefined)
    this.#reply = await this.perform(this.#definition.tool, {
      ...caller,
      surroundings: withConfigFile(caller.surroundings, configFile),
      options: await resolveOptions({flags, env: caller.surroundings.env}),
      readInput: () => gatherInput([...Object.entries(args), ...ownFlags], flags.input as string | undefined),
    })
    return this.#reply.envelope
  }

  override async catch(error: unknown): Promise<void> {
    // Without a front end, nothing can be printed here.
    if (!this.#frontend) throw error
    // A command line may be refused before oclif has parsed it, which oclif would otherwise warn of.
    this.parsed = true
    this.#reply = failure(this.#definition.tool.name, error)
  }

  override async finally(): Promise<void> {
    if (this.#reply) await this.print(this.#reply)
  }

  protected perform(tool: Tool, call: ToolCall): Promise<Reply> {
    return runTool(tool, call)
  }

  protected print(reply: Reply): Promise<void> {
    return this.#frontend.print(reply, readFormat(this.#words, this.#frontend.caller.surroundings.env))
  }

  async #parseWords(): Promise<{args: Record<string, unknown>; flags: Record<string, unknown>}> {
    const argv = shieldWords(this.#words, this.#allFlags)
    const {tool} = this.#definition
    const command = kebabCase(tool.name)
    const positionals = positionalsOf(tool)
    const extra = this.#words.filter(({flag}) => flag === undefined)[positionals.length]
    if (extra) {
      const hint = `${command} takes ${count(positionals.length, 'value')} without a flag. Name the others with flags, and quote a value that has spaces or wildcards.`
      throw new ToolError('invalid_input', `Unexpected argument ${quoteClipped(extra.value ?? '')}`, hint)
    }
    return this.parse({args: this.ctor.args, flags: this.#allFlags}, argv).catch((error: Error) => {
      throw new ToolError('invalid_input', error.message, `See gtools ${command} --help.`)
    })
  }
}

export function defineTool<P extends Parameters>(definition: Tool<P>): ToolCommandClass {
  const tool = definition as unknown as Tool
  return class extends ToolCommand {
    static override id = kebabCase(tool.name)
    static override aliases = tool.aliases ?? []
    static override summary = titleOf(tool)
    static override description = tool.description
    static override flags = flagsOf(tool)
    static override args = argsOf(tool)
    static category = tool.category
    static isUtility = tool.isUtility === true

    static override get tool(): Tool {
      return tool
    }
  }
}
