import {relative} from 'node:path'
import {choice, path} from '../../../base/arguments/parameters.ts'
import {count, inline} from '../../../base/wording.ts'
import {describeFixture, FixtureAnswers} from '../../../features/shell/sandbox/git/fixtures.ts'
import {checkRepositories} from '../../../features/shell/sandbox/git/repositories.ts'
import {projectOf} from '../../../features/shell/sandbox/sandbox.ts'
import {findMounts} from '../../../features/shell/sandbox/secrets/find-mounts.ts'
import {KeySearch} from '../../../features/shell/sandbox/secrets/key-search.ts'
import {OwnSecrets} from '../../../features/shell/sandbox/secrets/own-secrets.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {LONG_TIMEOUT} from '../../../services/config/options.ts'

const DONE = {list: 'found', allow: 'allowed', refuse: 'refused', forget: 'forgot the answers for'}

export default defineTool({
  name: 'shell_fixtures',
  description:
    "List the files in a project's git that count as secrets, or say whether the shell may read them. If you allow " +
    'them, the model can read them there. This is for the user: no model is offered it.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  timeout: LONG_TIMEOUT,
  parameters: {
    action: choice('After forget, you are asked again', ['list', 'allow', 'refuse', 'forget'], {default: 'list'}),
    path: path('A folder of the project', {default: '.', expects: 'folder'}),
  },
  examples: [
    {title: 'See which files there are', argv: []},
    {title: 'Let the shell read them in this project', argv: ['allow']},
  ],

  async run({action, path: folder}, context) {
    const project = projectOf(folder, context.boundary)
    const answers = new FixtureAnswers(project, context.folders)
    if (action === 'forget') answers.forget()
    const own = new OwnSecrets(context)
    const found = await findMounts(
      project,
      {keySearch: new KeySearch(project, context.folders, context.boundary)},
      context,
    )
    const repositories = await checkRepositories({found, fingerprint: own.fingerprint}, context)
    if (repositories.length === 0) context.warn('There is no git repository here.')
    for (const {top, isComplete, failure = 'time ran out. Run this again to go on'} of repositories) {
      if (!isComplete) context.warn(`The history of ${inline(top)} may hold more, as ${failure}.`)
    }
    const secrets = repositories.flatMap((repository) => repository.secrets)
    const fixtures = secrets.filter((secret) => !own.has(secret.path))
    if (fixtures.length < secrets.length)
      context.warn('git also holds files that your config closes. Those stay hidden, and so do its objects.')
    if (action === 'allow' || action === 'refuse') answers.remember(fixtures, action === 'allow')

    return {
      summary: `${DONE[action]} ${count(fixtures.length, 'fixture')} in ${inline(project)}`,
      data: {
        project,
        fixtures: fixtures.map((fixture) => ({
          path: relative(project, fixture.path),
          tracked: fixture.isTracked,
          answer: answers.verdictOn(fixture),
        })),
      },
      content: fixtures
        .map((fixture) => `${describeFixture(fixture, project)}: ${answers.verdictOn(fixture)}\n`)
        .join(''),
    }
  },
})
