import {dryRun, paths, text} from '../base/arguments/parameters.ts'
import {IN_REPOSITORY, repositoryPath} from '../features/git/parameters.ts'
import {planRestore} from '../features/git/write/restore.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'

export default defineTool({
  name: 'git_restore',
  description: 'Put files back as git has them, to drop their changes or take one side of a conflict.',
  category: 'git',
  tags: ['git'],
  effect: 'write',
  needsOneOf: ['git'],
  timeout: LONG_TIMEOUT,
  parameters: {
    files: paths('Files or folders', {...IN_REPOSITORY, required: true}),
    ref: text('A commit, base, ours or theirs (default: the index)'),
    path: repositoryPath(),
    dry_run: dryRun(),
  },
  examples: [
    {title: 'Discard the changes of a file', argv: ['README.md']},
    {
      title: 'Bring back two files as they were a commit ago',
      argv: ['["README.md","src/greet.ts"]', '--ref', 'HEAD~1'],
    },
  ],

  plan: planRestore,
})
