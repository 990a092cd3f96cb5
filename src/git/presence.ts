import {notFound} from '../core/confine/not-found.ts'
import {entryAt} from '../core/confine/paths.ts'
import {inline} from '../core/wording.ts'
import {pathspec, type Repository, type RepositoryFile} from './repository.ts'

/** Before answering "nothing" about a file: a misspelt one is an error, and of one that git never saw, it says so. */
export async function explainSilence(repository: Repository, file: RepositoryFile): Promise<void> {
  const {context} = repository
  const knows = async (args: string[]): Promise<boolean> => {
    for await (const _ of repository.fields([...args, '--', ...pathspec(file)])) return true
    return false
  }
  if ((await knows(['ls-files', '-z'])) || (await knows(['log', '-z', '--all', '--max-count=1', '--format=%H']))) return
  if (!entryAt(file.real)) throw notFound(file, context.boundary, 'exists neither on disk nor in git')
  context.warn(`Git does not track ${inline(file.shown)}: it is new or ignored.`)
}
