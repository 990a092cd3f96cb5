import {dirname} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {entryAt, isWithin, workTreeOf} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {notFound} from '../../services/access/not-found.ts'
import {pathspec, type Repository, type RepositoryFile} from './repository.ts'

/** Before answering "nothing" about a file: a misspelt one is an error, and of one that git never saw, it says so. */
export async function explainEmptyResult(
  repository: Repository,
  file: RepositoryFile,
  {needsHistory = false} = {},
): Promise<void> {
  const {context} = repository
  const knows = async (args: string[]): Promise<boolean> => {
    for await (const _ of repository.fields([...args, '--', ...pathspec(file)])) return true
    return false
  }
  const isInIndex = await knows(['ls-files', '-z'])
  if ((isInIndex && !needsHistory) || (await knows(['log', '-z', '--all', '--max-count=1', '--format=%H']))) return
  if (isInIndex) {
    context.warn(`${inline(file.shown)} is not committed yet. If it was renamed, pass its former name.`)
    return
  }
  const owner = workTreeOf(dirname(file.real))
  if (owner !== undefined && !isWithin(owner, repository.layout.top)) {
    const message = `${inline(file.shown)} is in the submodule or repository at ${inline(context.boundary.show(owner))}`
    throw new ToolError('invalid_input', message, 'Leave out path, and the file decides the repository.')
  }
  if (!entryAt(file.real)) throw notFound(file, context.boundary, 'exists neither on disk nor in git')
  context.warn(`Git does not track ${inline(file.shown)}: it is new or ignored.`)
}
