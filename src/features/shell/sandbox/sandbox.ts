// The shell's sandbox. `planSandbox` turns a `SandboxRequest` into the arguments of bubblewrap. What is shown beside the
// project is gathered in an `Exposure`, mostly by toolchain/. What must be covered again is found by secrets/, and in
// git's objects by git/. The `SandboxFacts` let explain.ts tell afterwards whether the sandbox made a command fail.

import {basename, join} from 'node:path'
import {tryToList} from '../../../base/entries.ts'
import {ToolError} from '../../../base/errors.ts'
import {expandHome} from '../../../base/folders.ts'
import {
  type AdmittedPath,
  ancestry,
  holdsHome,
  isWithin,
  liesInAny,
  outermost,
  realPath,
  workTreeOf,
} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import {pathGlobs} from '../../../services/access/patterns.ts'
import {closedToWrites} from '../../../services/access/rules.ts'
import {WITHHELD_WARNING} from '../../../services/access/secrets.ts'
import {selfRunningTest} from '../../../services/access/self-running.ts'
import {ownFolders} from '../../../services/changes/preflight.ts'
import type {ShellContext} from '../context.ts'
import {CACHE, listArguments} from './arguments.ts'
import type {SandboxFacts} from './explain.ts'
import {planGitAccess} from './git/git-access.ts'
import {addGitSettings} from './git/settings.ts'
import {Exposure} from './places/exposure.ts'
import {KeySearch} from './secrets/key-search.ts'
import {findOutsideSecrets} from './secrets/outside.ts'
import {OwnSecrets} from './secrets/own-secrets.ts'
import {findProjectMounts} from './secrets/project.ts'
import {warnOfStandIns} from './toolchain/stand-ins.ts'
import {addToolchain} from './toolchain/toolchain.ts'
import {chooseVariables} from './toolchain/variables.ts'

/** bubblewrap takes 9,000 arguments. */
const MAX_MOUNTS = 2000

const MAX_PATHS_FOLLOWED = 20

/** The git work tree of a folder, if that is within reach and is not the home folder; else the folder. */
export function projectOf({real}: AdmittedPath, boundary: Boundary): string {
  const workTree = workTreeOf(real)
  return workTree !== undefined && boundary.contains(workTree) && !holdsHome(workTree, boundary.folders)
    ? workTree
    : real
}

export interface SandboxRequest {
  folder: AdmittedPath
  project: string
  command: string
  /** The command writes to the real project, so what the write path would guard is mounted read-only. */
  isGuarded: boolean
  /** What it writes may reach the project, so each `.git` is mounted read-only. */
  guardsGit: boolean
  /** A folder for the caches of programs, which lasts for the conversation. The command controls all that is in it. */
  cache?: string
}

export interface Sandbox {
  /** The arguments of bubblewrap, given those that mount the project itself. */
  argsAround(projectMount: string[]): string[]
  /** The paths in the project on which something else is mounted. */
  mountPoints: string[]
  facts: SandboxFacts
}

export async function planSandbox(request: SandboxRequest, context: ShellContext): Promise<Sandbox> {
  const {project, command, isGuarded, guardsGit} = request
  const {boundary, env, folders} = context
  const folder = request.folder.real
  const cache = isWithin(CACHE, project) ? undefined : request.cache
  const namesGit = /\bgit\b/.test(command)
  const own = new OwnSecrets(context)
  const keySearch = new KeySearch(project, folders, boundary)

  const staysReadOnly = isGuarded ? readOnlyTest(context) : undefined
  const found = await findProjectMounts(project, {keySearch, staysReadOnly, fingerprint: own.fingerprint}, context)
  const git = await planGitAccess({project, found, namesGit, own, keySearch}, context)
  const secrets = found.hidden.flatMap((path) => coversAround(git.allowed, path))
  if (secrets.some((path) => !git.suspects.includes(path) && (found.keys.includes(path) || boundary.secrets.has(path))))
    context.warn(`${WITHHELD_WARNING} Here they read as empty.`)

  const exposure = startExposure({project, cache, own}, context)
  keepWaysToProject(exposure, [request.folder.spelt, env.PWD ?? '', ...absolutePathsIn(command, folders.home)])
  const toolchain = addToolchain(exposure, {folder, virtualenvs: found.virtualenvs}, context)
  await addGitSettings(exposure, {withUsersOwn: namesGit && found.repositories.length > 0}, context)
  const outside = (await findOutsideSecrets(exposure, {keySearch, own}, context)).filter(
    (path) => !isWithin(project, path) && !isWithin(path, project) && exposure.shows(path),
  )
  for (const path of git.shown) exposure.addConfigured(path)
  keySearch.save()

  const covered = outermost([...secrets, ...git.hidden, ...outside]).filter(
    (path) => !liesInAny(exposure.limits.reserved, path) || isWithin(project, path),
  )
  const readOnly = isGuarded || guardsGit ? found.kept : []
  refuseIfTooManyMounts(covered.length + readOnly.length + exposure.trees.size, project, boundary)
  const missingPrograms = warnOfStandIns(toolchain, covered, context.warn)

  const variables = chooseVariables(env, {home: exposure.hasHome ? folders.home : '/tmp', cache: cache && CACHE})
  const {before, after} = listArguments({exposure, cache, readOnly, covered, folder, variables}, env)
  return {
    argsAround: (projectMount) => [...before, ...projectMount, ...after],
    mountPoints: [...readOnly, ...covered].filter((path) => isWithin(project, path)),
    facts: {
      command,
      namesGit,
      project,
      folder,
      home: exposure.limits.home,
      roots: boundary.roots,
      secretGlobs: {
        added: own.globs,
        allowed: (context.config.secrets?.allow ?? []).flatMap((pattern) => pathGlobs(pattern, 'open', folders.home)),
      },
      shown: [...exposure.mounts, ...exposure.copies.keys()],
      systemFolders: exposure.systemFolders,
      readOnly: [...readOnly, ...git.shown],
      masked: covered.filter((path) => !git.hidden.includes(path) && basename(path) !== '.git'),
      maskedTracked: git.suspects.filter((path) => liesInAny(secrets, path)),
      missingPrograms,
      idleVirtualenvs: found.virtualenvs.filter((path) => !variables.PATH?.split(':').includes(join(path, 'bin'))),
      refusedFolders: toolchain.refused,
      withheldVariables: Object.keys(env).filter((name) => env[name] && !(name in variables)),
      gitProblems: git.problems,
      lacksRepository: !found.repositories.includes(join(project, '.git')) && workTreeOf(project) !== undefined,
    },
  }
}

export function refuseIfTooManyMounts(mounts: number, project: string, boundary: Boundary): void {
  if (mounts <= MAX_MOUNTS) return
  const message = `${inline(boundary.show(project))} has too many secrets to hide`
  throw new ToolError('too_large', message, 'Pass a smaller folder as path.')
}

/** It starts with the system (less the folders in `without`), the way to the home folder, and `shell.folders`. */
export function startExposure(
  {project, cache, own, without}: {project: string; cache?: string; own: OwnSecrets; without?: string[]},
  {boundary, config, folders}: Pick<ShellContext, 'boundary' | 'config' | 'folders'>,
): Exposure {
  const limits = {
    project,
    home: realPath(folders.home),
    reserved: ['/proc', '/dev', ...(cache ? [CACHE] : [])],
    boundary,
    isClosed: (path: string) => boundary.secrets.has(path) || own.isUnreadable(path),
  }
  const exposure = new Exposure(limits, without)
  const wayHome = exposure.follow(folders.home)
  if (wayHome) exposure.keepLinks(wayHome)
  for (const path of config.shell?.folders ?? []) exposure.addConfigured(expandHome(path, folders.home))
  return exposure
}

/** The user may know the project by a path through a link. */
function keepWaysToProject(exposure: Exposure, paths: string[]): void {
  for (const path of paths) {
    const route = [...ancestry(path)].map((each) => exposure.follow(each)).find(Boolean)
    if (route && isWithin(exposure.limits.project, route.real)) exposure.keepLinks(route)
  }
}

const absolutePathsIn = (command: string, home: string): string[] =>
  (command.match(/(?<=^|[\s='"])~?\/[^\s'";&|<>()]{1,500}/g) ?? [])
    .slice(0, MAX_PATHS_FOLLOWED)
    .map((word) => expandHome(word, home))

/** What covers a secret file or folder, but for the allowed files, which may lie in it. */
function coversAround(allowed: string[], path: string): string[] {
  if (!allowed.some((file) => isWithin(path, file))) return [path]
  const entries = tryToList(path).filter((entry) => !entry.isSymbolicLink())
  return entries.flatMap(({name}) => coversAround(allowed, join(path, name)))
}

/** What stays read-only in a writable project: what runs by itself later, gtools' own, and what the config closes. */
function readOnlyTest({
  config,
  env,
  folders,
}: Pick<ShellContext, 'config' | 'env' | 'folders'>): (path: string) => boolean {
  const isSelfRunning = selfRunningTest({env, folders})
  const closed = closedToWrites(config.permissions?.deny ?? [], folders.home)
  const own = ownFolders(folders)
  return (path) => isSelfRunning(path) || closed.test(path) || own.includes(path)
}
