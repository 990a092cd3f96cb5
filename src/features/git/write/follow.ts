// Has Emacs follow what git has done. The change is made, whatever Emacs says.
import {tryRealPath} from '../../../base/paths.ts'
import type {Repository} from '../repository.ts'
import type {WriteContext} from './context.ts'

/** Emacs compares each file with each stale buffer. */
const MANY_FILES = 50

/** `names` may have been rewritten. All buffers of the repository get its new state in their mode lines. */
export async function followInEmacs(
  repository: Repository,
  names: string[],
  {bridge, boundary}: Pick<WriteContext, 'bridge' | 'boundary'>,
): Promise<void> {
  const consequence = `its buffers may show the former ${names.length > 0 ? 'text' : 'state of the repository'}`
  let paths = names.map((name) => repository.pathOf(name))
  try {
    const buffers = paths.length > MANY_FILES ? await bridge.callEmacsIfFree('buffers', {}, consequence) : undefined
    const visited = new Set(buffers?.flatMap(({file, isRemote}) => (file && !isRemote ? tryRealPath(file) : [])))
    if (buffers) paths = paths.filter((path) => visited.has(tryRealPath(path)))
    const files = [...paths.map((path) => ({path})), {path: repository.layout.top, isRepository: true}]
    await bridge.notifyEmacs('follow-files', {files, folder: boundary.workingDirectory}, consequence)
  } catch {
    // Nothing depends on it.
  }
}
