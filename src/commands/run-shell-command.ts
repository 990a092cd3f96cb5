import {flag, path, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {shortenedToFit} from '../base/paging/pieces.ts'
import {findProgram, missingProgram} from '../base/process/programs.ts'
import {headAndTail, indented, inline, quoteClipped} from '../base/wording.ts'
import {destructiveIn, simpleCommands} from '../features/shell/command.ts'
import {runInSandbox} from '../features/shell/run.ts'
import {explainResult} from '../features/shell/sandbox/explain.ts'
import {holdsHome, planSandbox, projectOf} from '../features/shell/sandbox/sandbox.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import {refuseIfProtected} from '../services/changes/preflight.ts'
import type {Config} from '../services/config/config.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'

const isEnabled = (config: Config): boolean => config.shell?.enabled === true

export default defineTool({
  name: 'run_shell_command',
  description:
    'Run a bash command in a sandbox: the project is read-only, /tmp is empty each time, and there is no network, ' +
    'home folder or input. To change files prefer the edit tools, which can be undone.',
  category: 'shell',
  tags: ['shell'],
  effect: 'execute',
  // Unless it is writable, the sandbox lets it do no more than a read.
  permissionDefaults: {normal: 'allow', plan: 'ask', apply: 'allow'},
  needsOneOf: ['bubblewrap'],
  isEnabled,
  timeout: LONG_TIMEOUT,
  parameters: {
    command: text('The command line', {required: true}),
    path: path('The folder to run in', {default: '.', expects: 'folder'}),
    writable: flag('Let it write in the project, as a build must; asks the user'),
  },
  subjects: ({command}) => [{kind: 'command', value: command}],
  examples: [{title: 'Count the lines of the sources', argv: ['wc -l src/*']}],

  async prepare({command, path: folder, writable}, context) {
    if (!isEnabled(context.config))
      throw new ToolError(
        'denied',
        'The shell is off',
        'Only the user can turn it on, with shell.enabled in the config.',
      )
    if (!findProgram('bubblewrap', context.env)) throw missingProgram('bubblewrap')
    const project = projectOf(folder, context.boundary)
    for (const value of [folder.real, project]) context.refuseIfDenied({kind: 'path', value})
    for (const words of simpleCommands(command)) context.refuseIfDenied({kind: 'command', value: words.join(' ')})
    if (writable) refuseIfReckless(command, project, context)

    const access = writable
      ? `It can change any file in ${inline(project)}, and that cannot be undone`
      : 'It can change nothing'
    return {
      title: `run ${quoteClipped(command)}${writable ? ' with write access' : ''}`,
      preview: `In ${inline(folder.real)}, without the network or secrets. ${access}.\n\n${indented(command)}`,
      permissionDefaults: writable ? {} : undefined,
      async run() {
        await context.unsaved.warnOfUnseen(project)
        const sandbox = await planSandbox({folder, project, command, isGuarded: writable, guardsGit: writable}, context)
        const {status, output: whole} = await runInSandbox(
          sandbox.argsAround([writable ? '--bind' : '--ro-bind', project, project]),
          command,
          context,
        )
        for (const warning of explainResult(sandbox.facts, {status, output: whole.tail})) context.warn(warning)
        if (status !== 0 && !writable && /Read-only file system|EROFS/.test(whole.tail))
          context.warn('Only /tmp can be written, unless writable is set.')
        return shortenedToFit(context.budget, (length) => {
          const output = headAndTail(whole, length)
          return {
            summary: `${describeExit(status)}${whole.length === 0 ? ', no output' : ''}: ${quoteClipped(command)}`,
            data: {exit_status: status, timed_out: status === null, output, output_length: whole.length},
            content: output,
            outcome: status === 0 ? 'done' : 'failed',
            truncated: whole.length > length || status === null,
          }
        })
      },
    }
  },
})

function describeExit(status: number | null): string {
  if (status === null) return 'failed, ended at the deadline'
  return status === 0 ? 'exit status 0' : `failed with exit status ${status}`
}

function refuseIfReckless(command: string, project: string, {boundary}: Context): void {
  if (holdsHome(project, boundary.folders))
    throw new ToolError('denied', 'The whole home folder is never writable', "Pass a project's folder as path.")
  refuseIfProtected(project, boundary)
  const destructive = destructiveIn(command)
  if (destructive === undefined) return
  const hint =
    'Call move_to_trash, move_file, write_file or edit_file, which can be undone. For anything else, ask the user.'
  throw new ToolError('denied', `This could destroy work for good: ${quoteClipped(destructive)}`, hint)
}
