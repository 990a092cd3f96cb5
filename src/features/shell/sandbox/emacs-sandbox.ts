// The sandbox for a batch Emacs that runs a project's Lisp. The user need not have turned the shell on for that, so it
// shows less than the shell's: no toolchain, no settings of the system, nothing of git and no fixtures.
import {dirname, join} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import type {Environment} from '../../../base/folders.ts'
import {INSTALLATION_FOLDER} from '../../../base/installation.ts'
import {isWithin, outermost, realPath, tryRealPath} from '../../../base/paths.ts'
import {findProgram} from '../../../base/process/programs.ts'
import {wholeText} from '../../../base/process/records.ts'
import {runProgram} from '../../../base/process/run.ts'
import {clip} from '../../../base/wording.ts'
import type {ShellContext} from '../context.ts'
import {ISOLATION, listArguments} from './arguments.ts'
import type {Exposure} from './places/exposure.ts'
import {refuseIfTooManyMounts, startExposure} from './sandbox.ts'
import {KeySearch} from './secrets/key-search.ts'
import {findOutsideSecrets} from './secrets/outside.ts'
import {OwnSecrets} from './secrets/own-secrets.ts'
import {findProjectMounts} from './secrets/project.ts'
import {addEmacsPackages, type EmacsPlaces} from './toolchain/emacs-packages.ts'
import {Installations} from './toolchain/installations.ts'
import {sharedPrefixesOf} from './toolchain/toolchain.ts'
import {chooseVariables} from './toolchain/variables.ts'

/** These hold more than installed software. */
const HIDDEN_SYSTEM_FOLDERS = ['/etc', '/opt']

/** With these, a program finds its shared libraries. */
const LINKER_FILES = ['/etc/ld.so.cache', '/etc/alternatives']

export interface EmacsSandboxRequest extends EmacsPlaces {
  /** It is shown whole but for its secrets. Without one, only the Lisp of `loadPath` is. */
  project: string | undefined
  executable: string
}

/** Why this machine can have no sandbox, or undefined if it can. Nothing in a project bears on the answer. */
export async function findSandboxObstacle(context: {
  env: Environment
  signal: AbortSignal
}): Promise<string | undefined> {
  if (!findProgram('bubblewrap', context.env)) return 'bubblewrap is not installed'
  let obstacle: string | undefined
  const output = runProgram({
    program: 'bubblewrap',
    args: [...ISOLATION, '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev', '--', '/bin/sh', '-c', ':'],
    cwd: '/',
    env: context.env,
    signal: context.signal,
    isWatched: true,
    succeeded({status, stderr}) {
      if (status !== 0) obstacle = `bubblewrap cannot start (${clip(stderr.trim(), 200)})`
      return true
    },
  })
  await wholeText(output)
  return obstacle
}

/**
 * Returns the arguments of bubblewrap. All is read-only but for a `/tmp` and a home folder of the sandbox's own. In the
 * project, it covers the secrets of the context's boundary.
 */
export async function planEmacsSandbox(request: EmacsSandboxRequest, context: ShellContext): Promise<string[]> {
  const {boundary, env, folders} = context
  const ownLisp = realPath(join(INSTALLATION_FOLDER, 'lisp'))
  const project = request.project ?? ownLisp
  const own = new OwnSecrets(context)
  const keySearch = new KeySearch(project, folders, boundary)
  const found = await findProjectMounts(project, {keySearch, fingerprint: own.fingerprint}, context)

  const exposure = startExposure({project, own, without: HIDDEN_SYSTEM_FOLDERS}, context)
  exposure.addConfigured(ownLisp)
  for (const path of LINKER_FILES) exposure.add(exposure.follow(path), 'downloaded')
  addEmacs(request.executable, exposure, context)
  const initFiles = addEmacsPackages(exposure, request, folders)
  const outside = [
    ...(await findOutsideSecrets(exposure, {keySearch, own}, context)),
    ...initFiles.map(tryRealPath).filter((path) => !boundary.contains(path)),
  ].filter((path) => !isWithin(path, project) && exposure.shows(path))
  keySearch.save()

  const history = found.objects.flatMap((objects) => [objects, join(dirname(objects), 'lfs')])
  const covered = outermost([...found.hidden, ...found.repositories, ...history, ...outside])
  refuseIfTooManyMounts(covered.length + exposure.trees.size, project, boundary)

  const variables = chooseVariables(env, {home: exposure.hasHome ? folders.home : '/tmp'})
  const {before, after} = listArguments({exposure, covered, folder: '/', variables}, env)
  return [...before, '--ro-bind', project, project, ...after]
}

function addEmacs(executable: string, exposure: Exposure, {folders}: Pick<ShellContext, 'folders'>): void {
  exposure.vouchFor(dirname(executable))
  const route = exposure.follow(executable)
  if (route && new Installations(exposure, sharedPrefixesOf(folders)).addProgram(route)) return
  throw new ToolError(
    'missing_dependency',
    `${executable} cannot be shown in the sandbox`,
    'Ask the user to add the folder of their Emacs to shell.folders in the config.',
  )
}
