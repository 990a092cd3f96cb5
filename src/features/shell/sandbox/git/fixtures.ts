// A fixture is a file in git that counts as a secret, such as `tests/.env`. Only the user knows whether it is a real
// one. Their answer is kept for the project, and holds for the shell alone.
import {relative} from 'node:path'
import type {Folders} from '../../../../base/folders.ts'
import {count, inline, quoteForShell} from '../../../../base/wording.ts'
import type {Prompt} from '../../../../services/access/prompt.ts'
import {StoredRecord} from '../secrets/records.ts'
import type {SecretInGit} from './history.ts'

export type Verdict = 'allowed' | 'refused' | 'unanswered'

interface StoredAnswer {
  /** From the top of the project. */
  name: string
  isAllowed: boolean
  /** For a file that was only in history, the versions that it had. A new file of that name is another matter. */
  blobs?: string[]
}

export class FixtureAnswers {
  readonly #record: StoredRecord<StoredAnswer[]>
  #answers: StoredAnswer[]

  constructor(
    private readonly project: string,
    folders: Folders,
  ) {
    this.#record = new StoredRecord(folders, 'fixtures', project)
    this.#answers = this.#record.read() ?? []
  }

  verdictOn({path, isTracked, blobs}: SecretInGit): Verdict {
    const answer = this.#answers.find(({name}) => name === relative(this.project, path))
    if (!answer) return 'unanswered'
    if (!answer.isAllowed) return 'refused'
    const known = answer.blobs
    return !known || (!isTracked && blobs.every((blob) => known.includes(blob))) ? 'allowed' : 'unanswered'
  }

  remember(fixtures: SecretInGit[], isAllowed: boolean): void {
    const given = fixtures.map(({path, isTracked, blobs}) => ({
      name: relative(this.project, path),
      isAllowed,
      blobs: isTracked ? undefined : blobs,
    }))
    // Another call may have been answered while this one waited.
    const others = (this.#record.read() ?? []).filter(({name}) => !given.some((answer) => answer.name === name))
    this.#answers = [...others, ...given]
    this.#record.write(this.#answers)
  }

  forget(): void {
    this.#answers = []
    this.#record.write([])
  }
}

export const describeFixture = ({path, isTracked}: SecretInGit, project: string): string =>
  `${inline(relative(project, path))}${isTracked ? '' : ' (only in history)'}`

export const fixturesCommand = (action: 'allow' | 'forget', project: string): string =>
  `gtools shell-fixtures ${action} --path ${/^[\w./-]+$/.test(project) ? project : quoteForShell(project)}`

export const fixturePrompt = (fixtures: SecretInGit[], project: string): Prompt => ({
  question: `May the shell read ${count(fixtures.length, 'file')} in git that gtools takes for secret, in ${inline(project)}?`,
  detail: [
    ...fixtures.map((fixture) => `    ${describeFixture(fixture, project)}`),
    '',
    'If you allow that, the model can read them through the shell, in every version that git has, and a tracked one also as it is on disk, now and later. Do so only if they hold no real secret.',
    'Otherwise they read as empty there, and git does not work in the shell.',
    `Your answer is remembered for this project. To take it back: ${fixturesCommand('forget', project)}`,
    '',
  ].join('\n'),
  kind: 'question',
  choices: [
    {value: 'refuse', label: 'keep them hidden'},
    {value: 'allow', label: 'allow them in this project'},
  ],
})
