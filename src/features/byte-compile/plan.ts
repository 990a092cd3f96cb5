// All that is settled before the first file is compiled, the user's trust included.
import {basename, dirname, join} from 'node:path'
import {tryEntryAt, tryToList} from '../../base/entries.ts'
import {isToolError, ToolError} from '../../base/errors.ts'
import {type AdmittedPath, isWithin, tryRealPath} from '../../base/paths.ts'
import {missingProgram} from '../../base/process/programs.ts'
import {Boundary, skipIfSecret} from '../../services/access/boundary.ts'
import {concerns, readingAct} from '../../services/access/rules.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {askUserForTrust} from '../code/client.ts'
import {configuredServers, handlesFile} from '../code/languages/projects.ts'
import {isTrusted} from '../code/languages/trust.ts'
import {findSandboxObstacle, planEmacsSandbox} from '../shell/sandbox/emacs-sandbox.ts'
import {packageFoldersAmong} from '../shell/sandbox/toolchain/emacs-packages.ts'
import type {CompileContext} from './context.ts'
import {type IsolatedEmacs, listInstalledLisp} from './isolated-emacs.ts'
import {findLispProject, isFolder, isLispSource, listLispFiles} from './lisp-files.ts'
import {findUserEmacs, type UserEmacs} from './user-emacs.ts'

/** The name under which trust is asked for and kept. */
const COMPILER = "Emacs's byte compiler"

export interface CompilationPlan {
  files: string[]
  emacs: IsolatedEmacs
  /** The project's folders that hold Lisp. */
  projectFolders: string[]
  userLoadPath: string[]
  isLoadPathOfRunningEmacs: boolean
  /** By file, what Emacs reads in its place: an unsaved buffer, or nothing for a secret. */
  texts: Map<string, string>
}

/** The files at or below a path that are the compiler's to check. A server that the user has configured comes first. */
export async function findFilesToCompile(path: AdmittedPath, context: CompileContext): Promise<string[]> {
  const servers = configuredServers(context.config.lsp ?? {}, context.folders.home)
  const hasServer = (file: string): boolean => servers.some((spec) => handlesFile(spec, file))
  if (!isFolder(path)) return isLispSource(path.real) && !hasServer(path.real) ? [path.real] : []

  const neverSaved = [...(await context.unsaved.buffers()).keys()]
    .filter((file) => isWithin(path.real, file) && isLispSource(file) && !basename(file).startsWith('.'))
    .filter((file) => !tryEntryAt(file))
  const confinement = {boundary: boundaryOfCompiler(context), warn: context.warn}
  return [...(await listLispFiles(path.real, context)), ...neverSaved].filter(
    (file) => !hasServer(file) && !skipIfSecret(file, confinement),
  )
}

/** Throws `missing_dependency` if no Emacs can be run. */
export async function planCompilation(
  path: AdmittedPath,
  files: string[],
  context: CompileContext,
): Promise<CompilationPlan> {
  const {env, folders, unsaved} = context
  const boundary = boundaryOfCompiler(context)
  const unsavedTexts = Object.entries(await unsaved.texts()).filter(
    ([file]) => isLispSource(file) && (file === path.real || !boundary.secrets.has(file)),
  )
  const user = await findUserEmacs(context)
  if (!user) throw missingProgram('emacs', 'The check of Emacs Lisp')

  const project = findLispProject(path, boundary)
  const projectFiles = project === undefined ? [] : await listLispFiles(project, context)
  const projectFolders = foldersHolding(projectFiles).filter((folder) => !boundary.secrets.has(folder))
  const ownFolders = foldersHolding(files).filter((folder) => boundary.contains(folder))

  const obstacle = await findSandboxObstacle(context)
  const request = {...user, project, loadPath: [...ownFolders, ...user.loadPath]}
  const sandbox = obstacle === undefined ? await planEmacsSandbox(request, {...context, boundary}) : undefined
  if (obstacle !== undefined) await requireTrust(path, project, obstacle, context)
  const emacs = {executable: user.executable, sandbox, env, home: folders.home}

  const secrets = findSecretLisp([...ownFolders, ...projectFolders], boundary).filter((file) => file !== path.real)
  if (secrets.length > 0) context.warn(`${WITHHELD_WARNING} To the byte compiler they read as empty.`)
  return {
    files,
    emacs,
    projectFolders,
    userLoadPath: await findLoadPath(user, emacs, context.signal),
    isLoadPathOfRunningEmacs: user.isRunning,
    texts: new Map([...secrets.map((file) => [file, ''] as const), ...unsavedTexts]),
  }
}

const foldersHolding = (files: string[]): string[] => [...new Set(files.map((file) => dirname(file)))]

/** A macro can quote any file that it may read, so what a rule closes to `read_file` counts as a secret. */
function boundaryOfCompiler({boundary, config, folders}: CompileContext): Boundary {
  const reading = readingAct(folders.home)
  const acts = [reading, {...reading, tool: {name: 'diagnostics'}}]
  const rules = (config.permissions?.deny ?? []).filter((rule) => acts.some((act) => concerns(rule, act)))
  const closedPaths = rules.flatMap(({path}) => path ?? [])
  return new Boundary(boundary, {roots: []}, {...config, roots: boundary.roots}, closedPaths)
}

function findSecretLisp(folders: string[], boundary: Boundary): string[] {
  return [...new Set(folders)]
    .flatMap((folder) => tryToList(folder).map(({name}) => join(folder, name)))
    .filter((file) => file.endsWith('.el') && [file, tryRealPath(file)].some((each) => boundary.secrets.has(each)))
}

async function requireTrust(
  path: AdmittedPath,
  project: string | undefined,
  obstacle: string,
  context: CompileContext,
): Promise<void> {
  const compiler = {server: COMPILER, root: project ?? (isFolder(path) ? path.real : dirname(path.real))}
  if (isTrusted(compiler, [], context.folders)) return
  await askUserForTrust(compiler, path.real, context, `There is no sandbox for it, as ${obstacle}.`)
}

/** The list of packages is asked for in any case, since that also shows whether this Emacs starts. */
async function findLoadPath(user: UserEmacs, emacs: IsolatedEmacs, signal: AbortSignal): Promise<string[]> {
  try {
    const installed = await listInstalledLisp(emacs, packageFoldersAmong(user.initFiles), signal)
    // The sandbox has the project and most libraries by their real paths alone.
    return [...new Set([...user.loadPath, ...(user.isRunning ? [] : installed)].map(tryRealPath))]
  } catch (error) {
    if (!isToolError(error, 'failed')) throw error
    const place = emacs.sandbox ? ' in the sandbox' : ''
    const hint = emacs.sandbox
      ? 'Ask the user to add the folders that their Emacs needs to shell.folders in the config.'
      : 'Ask the user to mend their Emacs.'
    throw new ToolError('missing_dependency', `Emacs does not start${place} (${error.message})`, hint)
  }
}
