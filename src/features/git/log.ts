import {ToolError} from '../../base/errors.ts'
import {entryAt, isWithin} from '../../base/paths.ts'
import type {Exit} from '../../base/process/run.ts'
import {escapeRegExp} from '../../base/wording.ts'
import {globsBelow, WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {COMMIT_FORMAT, type Commit, parseCommit} from './commit.ts'
import {DIFF_FLAGS} from './environment.ts'
import {nextField, pathspec, type Repository, type RepositoryFile} from './repository.ts'

export interface Filters {
  /** In seconds. */
  since: number | undefined
  until: number | undefined
  author: string | undefined
  grep: string | undefined
}

export interface History {
  /** Hashes, or a range of them. */
  revisions: string
  filters: Filters
  changedText: string | undefined
  file: RepositoryFile | undefined
}

function filterFlags({since, until, author, grep}: Filters): string[] {
  const flags: string[] = []
  // Plain `--since` stops at the first older commit, and so misses those behind one with a wrong clock.
  if (since !== undefined) flags.push(`--since-as-filter=@${since} +0000`)
  if (until !== undefined) flags.push(`--until=@${until} +0000`)
  if (author !== undefined) flags.push(`--author=${escapeRegExp(author)}`)
  // Git joins these with "or": `fix(parser)` is meant as text, and `fix|feat` as a pattern.
  if (grep !== undefined)
    flags.push(`--grep=${escapeRegExp(grep)}`, ...(isRegExp(grep) ? [`--grep=${toPosix(grep)}`] : []))
  return flags.length > 0 ? [...flags, '--extended-regexp', '--use-mailmap'] : []
}

/** Newest first. */
export async function* readLog(repository: Repository, history: History): AsyncGenerator<Commit> {
  const {revisions, changedText, file} = history
  const filters = filterFlags(history.filters)
  const log = (flags: string[], paths: string[] = []): AsyncGenerator<string, void> =>
    repository.fields(['log', '-z', '--no-notes', ...DIFF_FLAGS, ...flags, revisions, '--', ...paths], {
      signal: repository.context.softDeadline,
      succeeded: judgeLogExit,
    })

  // Filters run apart from `--follow`, which loses the trail at a rename that they hide, and from `-S`, whose case
  // would be ignored with theirs.
  const filtering = filters.length > 0 ? [...filters, '--regexp-ignore-case'] : []
  const filtersApart = filters.length > 0 && (file !== undefined || changedText !== undefined)
  const passing = new Set<string>()
  if (filtersApart) for await (const hash of log([...filtering, '--format=%H'])) passing.add(hash)

  const flags = [`--format=${COMMIT_FORMAT}`, ...(file ? ['--follow'] : []), ...(filtersApart ? [] : filtering)]
  if (changedText !== undefined) {
    flags.push(
      `-S${changedText}`,
      '--name-status',
      ...(file ? [] : filters.filter((flag) => /^--(since|until)/.test(flag))),
    )
    if (await holdsSecrets(repository, file, log)) repository.context.warn(WITHHELD_WARNING)
  }
  const fields = log(flags, pathspec(file))
  for await (const commit of changedText === undefined
    ? parseCommits(fields)
    : commitsChangingOpenFiles(repository, fields)) {
    if (!filtersApart || passing.has(commit.hash)) yield commit
  }
}

async function* parseCommits(fields: AsyncIterable<string>): AsyncGenerator<Commit> {
  for await (const field of fields) yield parseCommit(field)
}

/**
 * A commit is followed by the files in which the text changed. A match in a secret would give its content away,
 * and to read each version of a `*.pem` would take too long, so the name decides.
 */
async function* commitsChangingOpenFiles(
  repository: Repository,
  fields: AsyncGenerator<string, void>,
): AsyncGenerator<Commit> {
  const isSecret = (name: string): boolean => repository.context.boundary.secrets.mayHave(repository.pathOf(name))
  let pending: Commit | undefined
  for await (const field of fields) {
    const status = /^\n?([A-Z])\d*$/.exec(field)?.[1]
    if (status === undefined) {
      pending = parseCommit(field)
      continue
    }
    const names = [await nextField(fields), ...('RC'.includes(status) ? [await nextField(fields)] : [])]
    if (!pending || names.some(isSecret)) continue
    yield pending
    pending = undefined
  }
}

/** By name alone, so that the warning tells nothing of what they hold. */
async function holdsSecrets(
  repository: Repository,
  file: RepositoryFile | undefined,
  log: (flags: string[], paths: string[]) => AsyncIterable<string>,
): Promise<boolean> {
  const {top} = repository.layout
  const {secrets} = repository.context.boundary
  if (file && entryAt(file.real)?.isFile()) return secrets.mayHave(file.real)
  const paths = globsBelow(top, secrets.patterns).map((glob) => `:(glob,icase)${glob}`)
  for await (const name of log(['--format=', '--name-only', '--no-renames'], paths)) {
    const path = repository.pathOf(name)
    if (isWithin(file?.real ?? top, path) && secrets.mayHave(path)) return true
  }
  return false
}

function isRegExp(text: string): boolean {
  try {
    return new RegExp(text).source !== '' && !text.includes('++')
  } catch {
    return false
  }
}

const toPosix = (regex: string): string =>
  regex.replace(/\\.|\(\?:|\(\?i\)/g, (token) => ({'\\d': '[0-9]', '(?:': '(', '(?i)': ''})[token] ?? token)

function judgeLogExit({status, stderr}: Exit): boolean {
  const reason = /^fatal: command line, '.*': (.*)/s.exec(stderr)?.[1]
  if (reason === undefined) return status === 0
  throw new ToolError(
    'invalid_input',
    `git cannot read grep as a pattern: ${reason.trim()}`,
    'Use plain text, or POSIX syntax.',
  )
}
