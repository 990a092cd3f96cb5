// A secret that was ever committed or staged can be read from git's objects, whatever covers its file.
import {join} from 'node:path'
import {globsBelow} from '../core/confine/secrets.ts'
import type {Context} from '../core/tool.ts'
import {DIFF_FLAGS} from '../git/environment.ts'
import type {Repository} from '../git/repository.ts'

/** True also if that cannot be told in time. */
export async function mayHoldSecrets(
  repository: Repository,
  patienceMs: number,
  {boundary: {secrets}, signal}: Context,
): Promise<boolean> {
  const {top} = repository.layout
  const pathspecs = globsBelow(top, secrets.patterns).map((glob) => `:(glob,icase)${glob}`)
  const history = [
    'log',
    '--all',
    '--reflog',
    '--full-history',
    '--diff-merges=first-parent',
    '--format=',
    '--name-only',
    ...DIFF_FLAGS,
  ]
  const options = {signal: AbortSignal.any([signal, AbortSignal.timeout(patienceMs)])}
  try {
    for (const command of [['ls-files'], history]) {
      for await (const name of repository.fields([...command, '-z', '--', ...pathspecs], options)) {
        if (secrets.has(join(top, name.trim()))) return true
      }
    }
    return false
  } catch {
    return true
  }
}
