import {choice, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {repositoryPath} from '../features/git/parameters.ts'
import {openRepository} from '../features/git/repository.ts'
import {prepareAbort} from '../features/git/write/abort.ts'
import {prepareMerge} from '../features/git/write/merge.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'

export default defineTool({
  name: 'git_merge',
  description: 'Merge a branch into this one, or abort. On conflicts, edit the files, then call git_commit.',
  category: 'git',
  tags: ['git'],
  effect: 'write',
  needsOneOf: ['git'],
  timeout: LONG_TIMEOUT,
  parameters: {
    action: choice('What to do', ['start', 'abort'], {required: true}),
    ref: text('What to merge'),
    path: repositoryPath(),
  },
  positionals: ['action', 'ref'],
  examples: [{title: 'Merge a branch', argv: ['start', 'topic']}],

  async prepare(args, context) {
    const {repository} = await openRepository(args, context)
    if (args.action === 'abort') return prepareAbort(repository, context)
    if (args.ref === undefined)
      throw new ToolError('invalid_input', 'start needs ref', 'Pass what to merge. git_branch lists the branches.', {
        argument: 'ref',
      })
    return prepareMerge(repository, args.ref, context)
  },
})
