import type {Repository} from './repository.ts'

export interface Commit {
  hash: string
  /** When it was written, in the author's time zone. */
  date: string
  /** When it was committed, which a rebase changes. */
  committed: string
  author: string
  email: string
  subject: string
}

/** One field to a line: git lets none of them hold a line break. */
export const COMMIT_FORMAT = '%H%n%aI%n%cI%n%aN%n%aE%n%s'

export function parseCommit(text: string): Commit {
  const [hash = '', date = '', committed = '', author = '', email = '', subject = ''] = text.split('\n')
  return {hash, date, committed, author, email, subject}
}

export async function readCommit(
  repository: Repository,
  hash: string,
): Promise<Commit & {parents: string[]; message: string}> {
  const text = await repository.text([
    'log',
    '--max-count=1',
    '--no-notes',
    '-z',
    `--format=${COMMIT_FORMAT}%x00%P%x00%B`,
    hash,
    '--',
  ])
  const [fields = '', parents = '', message = ''] = text.split('\0')
  return {...parseCommit(fields), parents: parents.split(' ').filter(Boolean), message: `${message.trimEnd()}\n`}
}

export const dayOf = (isoTime: string): string => isoTime.slice(0, 10)
