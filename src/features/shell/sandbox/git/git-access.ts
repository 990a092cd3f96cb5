// What git may see in the sandbox. All objects are hidden, but for those of the repositories that were read to the end,
// and whose secrets, if any, the user has allowed as fixtures.
import {dirname, join} from 'node:path'
import {tryEntryAt} from '../../../../base/entries.ts'
import {isWithin} from '../../../../base/paths.ts'
import {clip, inline, listSome} from '../../../../base/wording.ts'
import type {ShellContext} from '../../context.ts'
import {findMounts, type Mounts} from '../secrets/find-mounts.ts'
import type {KeySearch} from '../secrets/key-search.ts'
import type {OwnSecrets} from '../secrets/own-secrets.ts'
import {describeFixture, FixtureAnswers, fixturePrompt, fixturesCommand} from './fixtures.ts'
import type {SecretInGit} from './history.ts'
import {type CheckedRepository, checkRepositories} from './repositories.ts'

/** Reading a long history takes time, which only a command that names git is made to wait for. */
const PATIENCE_MS = {long: 10_000, short: 1000}

export interface GitRequest {
  project: string
  found: Mounts
  namesGit: boolean
  own: OwnSecrets
  keySearch: KeySearch
}

export interface GitAccess {
  /** The git folders that lie outside the project. */
  shown: string[]
  hidden: string[]
  /** The tracked files that the user has allowed, and which need no cover. */
  allowed: string[]
  /** The tracked files that may be covered. */
  suspects: string[]
  /** For each repository in which git does not work, why, and what would help. */
  problems: {top: string; explanation: string}[]
}

export async function planGitAccess(request: GitRequest, context: ShellContext): Promise<GitAccess> {
  const {project, found, own, keySearch} = request
  const answers = new FixtureAnswers(project, context.folders)
  const repositories = await checkAndAsk(request, answers, context)
  const isAllowed = (secret: SecretInGit): boolean => !own.has(secret.path) && answers.verdictOn(secret) === 'allowed'
  const isOpen = ({isComplete, secrets}: CheckedRepository): boolean => isComplete && secrets.every(isAllowed)
  const closed = repositories.filter((repository) => !isOpen(repository))
  // Two work trees in the project may share their objects.
  const open = repositories
    .flatMap(({commonFolder}) => commonFolder ?? [])
    .filter((folder) => !closed.some(({commonFolder}) => commonFolder === folder))

  const shown = [...new Set(open)].filter((folder) => !isWithin(project, folder))
  const objects = [...found.objects]
  const hidden: string[] = []
  for (const folder of shown) {
    const inside = await findMounts(folder, {keySearch, isSkipped: (path) => path === join(folder, 'lfs')}, context)
    objects.push(...inside.objects)
    hidden.push(...inside.hidden)
  }
  for (const folder of objects.filter((path) => !open.includes(dirname(path))))
    hidden.push(folder, ...[join(dirname(folder), 'lfs')].filter((path) => tryEntryAt(path)?.isDirectory()))

  const tracked = repositories.flatMap(({secrets}) => secrets).filter(({isTracked}) => isTracked)
  const masked = tracked.filter((secret) => !isAllowed(secret) && !own.has(secret.path))
  if (masked.length > 0)
    context.warn(
      `These tracked files count as secrets, and read as empty in the shell: ${nameFixtures(masked, project)}. ${describeRemedy(masked, project, answers)}`,
    )
  return {
    shown,
    hidden,
    allowed: tracked.filter(isAllowed).map(({path}) => path),
    suspects: repositories.flatMap(({suspects}) => suspects),
    problems: closed.map((repository) => ({
      top: repository.top,
      explanation: explainHiddenObjects(
        {...repository, secrets: repository.secrets.filter((secret) => !isAllowed(secret))},
        request,
        answers,
      ),
    })),
  }
}

/** The user is asked when the answer matters to this command, and then about all that there is. */
async function checkAndAsk(
  {project, found, namesGit, own}: GitRequest,
  answers: FixtureAnswers,
  context: ShellContext,
): Promise<CheckedRepository[]> {
  const check = (patienceMs: number): Promise<CheckedRepository[]> =>
    checkRepositories({found, fingerprint: own.fingerprint, patienceMs}, context)
  const unansweredIn = (repositories: CheckedRepository[]): SecretInGit[] =>
    repositories
      .flatMap(({secrets}) => secrets)
      .filter((secret) => !own.has(secret.path) && answers.verdictOn(secret) === 'unanswered')

  let repositories = await check(namesGit ? PATIENCE_MS.long : PATIENCE_MS.short)
  const matters = unansweredIn(repositories).some(({isTracked}) => isTracked || namesGit)
  if (!matters || !context.canAskUser()) return repositories
  if (!namesGit && repositories.some(({isComplete}) => !isComplete)) repositories = await check(PATIENCE_MS.long)
  const fixtures = unansweredIn(repositories)
  // The command can run without an answer, so a question that does not get through is no failure.
  const answer = await context.askUser(fixturePrompt(fixtures, project)).catch(() => undefined)
  context.signal.throwIfAborted()
  if (answer !== undefined) answers.remember(fixtures, answer === 'allow')
  return repositories
}

function explainHiddenObjects(
  {secrets, failure}: CheckedRepository,
  {project, own}: GitRequest,
  answers: FixtureAnswers,
): string {
  if (failure !== undefined) return `its history could not be checked for secrets: ${inline(clip(failure, 200))}.`
  if (secrets.length === 0)
    return 'its history is still being checked for secrets. Each call goes on with that, so try again.'
  if (secrets.some(({path}) => own.has(path)))
    return "its objects are hidden, as they hold a file that the user's config closes."
  return `its objects are hidden, as they hold files that count as secrets: ${nameFixtures(secrets, project)}. ${describeRemedy(secrets, project, answers)}`
}

const nameFixtures = (fixtures: SecretInGit[], project: string): string =>
  listSome(fixtures.map((fixture) => describeFixture(fixture, project)))

function describeRemedy(fixtures: SecretInGit[], project: string, answers: FixtureAnswers): string {
  const command = `\`${fixturesCommand('allow', project)}\``
  return fixtures.every((fixture) => answers.verdictOn(fixture) === 'refused')
    ? `The user chose to keep them hidden, and can change that with ${command}.`
    : `If they are only fixtures, the user can allow them for this project with ${command}.`
}
