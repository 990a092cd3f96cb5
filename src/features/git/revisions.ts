// Git is only ever given hashes that were resolved here, so a ref can be neither an option nor a blob of a secret.
import {ToolError} from '../../base/errors.ts'
import {suggest} from '../../base/nearest.ts'
import {quoteClipped} from '../../base/wording.ts'
import type {Repository} from './repository.ts'

export const abbreviateHash = (hash: string): string => hash.slice(0, 10)

/** Undefined on a branch that has no commits yet. */
export const headCommit = (repository: Repository): Promise<string | undefined> => tryResolve(repository, 'HEAD')

export async function resolveCommit(repository: Repository, ref: string): Promise<string> {
  if (ref.startsWith('-'))
    throw new ToolError('invalid_input', `${quoteClipped(ref)} is not a ref`, 'Pass a branch, a tag or a hash.')
  if (ref.replace(/\{.*\}/, '').includes(':')) {
    throw new ToolError(
      'invalid_input',
      `${quoteClipped(ref)} is not a commit`,
      'Pass the commit alone, and the path as file.',
    )
  }
  if (splitRange(ref) || ref.startsWith('^')) {
    throw new ToolError(
      'invalid_input',
      `${quoteClipped(ref)} is a range`,
      'Pass one commit here. git_log and git_diff take ranges.',
    )
  }
  const hash = await tryResolve(repository, ref)
  if (hash !== undefined) return hash
  const names = await repository.text(['for-each-ref', '--format=%(refname:short)', '--count=5000'])
  const advice = names === '' ? 'The repository has no commits yet.' : 'git_log lists commits. A path goes in file.'
  throw new ToolError(
    'not_found',
    `No single commit is named ${quoteClipped(ref)}`,
    suggest(ref, names.split('\n').filter(Boolean), advice),
  )
}

export interface Range {
  from: string
  dots: string
  to: string
}

/** `a..b` or `a...b`, where a side that is left out is HEAD. */
export function splitRange(ref: string): Range | undefined {
  const [, from, dots, to] = /^([^{]*?(?:\{[^}]*\}[^{]*?)*)(\.{2,3})(.*)$/s.exec(ref) ?? []
  return dots === undefined ? undefined : {from: from || 'HEAD', dots, to: to || 'HEAD'}
}

export async function resolveRange(repository: Repository, {from, dots, to}: Range): Promise<Range> {
  return {from: await resolveCommit(repository, from), dots, to: await resolveCommit(repository, to)}
}

/** What a first commit is compared with. Its hash depends on the repository's hash function. */
export const emptyTree = async (repository: Repository): Promise<string> =>
  (await repository.text(['hash-object', '-t', 'tree', '--stdin'])).trim()

export async function tryResolve(repository: Repository, ref: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]
  const hash = await repository.text(args, {
    succeeded: ({status, stderr}) => status < 2 || ref.includes('@{') || stderr === '',
  })
  return hash.trim() || undefined
}
