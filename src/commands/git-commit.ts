import {content, dryRun, flag, paths} from '../base/arguments/parameters.ts'
import {IN_REPOSITORY, repositoryPath} from '../features/git/parameters.ts'
import {prepareCommit} from '../features/git/write/commit.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'

export default defineTool({
  name: 'git_commit',
  description: 'Commit the named files, else what is staged. Hooks run. To conclude a merge, name the resolved files.',
  category: 'git',
  tags: ['git'],
  effect: 'write',
  needsOneOf: ['git'],
  timeout: LONG_TIMEOUT,
  parameters: {
    message: content('A subject, a blank line, and why', {required: true, needsText: true}),
    files: paths('Paths, new ones too; both names of a rename', IN_REPOSITORY),
    path: repositoryPath(),
    amend: flag('Replace the last commit'),
    dry_run: dryRun(),
  },
  examples: [
    {title: 'Commit one file', argv: ['Say what it does', '--files', 'README.md']},
    {title: 'See what a commit of several would be', argv: ['Greet', '--files', '["README.md","src"]', '--dry-run']},
  ],

  prepare: prepareCommit,
})
