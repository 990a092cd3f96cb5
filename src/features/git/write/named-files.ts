import {dirname} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {type AdmittedPath, workTreeOf} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import {type GitContext, openRepository, pathspec, type Repository, type RepositoryFile} from '../repository.ts'

/** Opens the repository that holds `path`, else the files, else the working directory. */
export async function openWithFiles(
  {path, files = []}: {path?: AdmittedPath; files?: AdmittedPath[]},
  context: GitContext,
): Promise<{repository: Repository; files: RepositoryFile[]}> {
  const [first] = files
  // A submodule that is named from the repository around it is an entry of that one.
  const around = first && workTreeOf(dirname(first.real))
  const isAtHand = around === workTreeOf(context.boundary.workingDirectory)
  const {repository} = await openRepository({path: path ?? (around && isAtHand ? undefined : first)}, context)
  const {top} = repository.layout
  const named = files.map((file) => repository.file(file))
  for (const file of named) {
    const own = file.real === top ? top : (workTreeOf(dirname(file.real)) ?? top)
    if (own.length <= top.length) continue
    const message = `${inline(file.shown)} is in another repository, at ${inline(context.boundary.show(own))}`
    throw new ToolError('invalid_input', message, 'Make one call for each repository.')
  }
  return {repository, files: named}
}

/** Ends a command, and limits it to these files and folders. */
export const pathspecsOf = (files: RepositoryFile[]): string[] => ['--', ...files.flatMap(pathspec)]

/** Whether a name of git's is that of the file, or lies in that folder. */
export const covers = (file: RepositoryFile, name: string): boolean =>
  file.name === '' || name === file.name || name.startsWith(`${file.name}/`)
