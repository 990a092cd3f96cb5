// The shell's sandbox. `planSandbox` turns a `SandboxRequest` into the arguments of bubblewrap, which run.ts starts.
// Nothing is there but what is mounted, and later mounts cover earlier ones. What to cover comes from a walk of the
// project, as `Mounts`, and from a look at its history, as `GitMounts`.
import {existsSync, writeFileSync} from 'node:fs'
import {delimiter, join} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {expandHome, type Folders} from '../../../base/folders.ts'
import {type AdmittedPath, entryAt, isWithin, linkTarget, realPath, workTreeOf} from '../../../base/paths.ts'
import {scratchFolder} from '../../../base/scratch.ts'
import {inline} from '../../../base/wording.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import {closedToWrites} from '../../../services/access/rules.ts'
import {WITHHELD_WARNING} from '../../../services/access/secrets.ts'
import {selfRunningTest} from '../../../services/access/self-running.ts'
import {ownFolders} from '../../../services/changes/preflight.ts'
import type {ShellContext} from '../context.ts'
import type {SandboxFacts} from './explain.ts'
import {findMounts} from './find-mounts.ts'
import {gitMounts} from './history.ts'

const ISOLATION = [
  '--unshare-all',
  '--die-with-parent',
  '--new-session',
  '--as-pid-1',
  '--cap-drop',
  'ALL',
  '--clearenv',
]

const SYSTEM_FOLDERS = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/libx32',
  '/opt',
  '/etc',
  '/nix/store',
  '/gnu/store',
]

const CACHE = '/var/cache'

const KEPT_VARIABLES = ['LANG', 'LC_ALL', 'TZ']

/** bubblewrap takes 9,000 arguments. */
const MAX_COVERS = 1500

/** Reading a long history takes time, which only a command that names git is made to wait for. */
const HISTORY_PATIENCE_MS = {withGit: 10_000, without: 1000}

/** The git work tree of a folder, if that is within reach and is not the home folder; else the folder. */
export function projectOf({real}: AdmittedPath, boundary: Boundary): string {
  const workTree = workTreeOf(real)
  return workTree !== undefined && boundary.contains(workTree) && !holdsHome(workTree, boundary.folders)
    ? workTree
    : real
}

export const holdsHome = (folder: string, {home}: Folders): boolean => isWithin(folder, realPath(home))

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

export async function planSandbox(place: SandboxRequest, context: ShellContext): Promise<Sandbox> {
  const {folder, project, command, isGuarded, guardsGit, cache} = place
  const namesGit = /\bgit\b/.test(command)
  const system = SYSTEM_FOLDERS.filter((path) => entryAt(path))
  const extra = (context.config.shell?.folders ?? [])
    .map((path) => realPath(expandHome(path, context.folders.home)))
    .filter(existsSync)
  const own = await findMounts(project, {isKept: isGuarded ? keptTest(context) : undefined}, context)
  if (own.keys.length > 0 || own.hidden.some((path) => context.boundary.secrets.has(path)))
    context.warn(`${WITHHELD_WARNING} Here they read as empty.`)
  const git = await gitMounts(project, own, HISTORY_PATIENCE_MS[namesGit ? 'withGit' : 'without'], context)
  // Only root could read what others cannot, but gtools may run as root.
  const otherMounts = [
    await findMounts('/etc', {isPrivate: (path) => ((entryAt(path)?.mode ?? 0) & 0o004) === 0}, context),
  ]
  for (const path of extra) otherMounts.push(await findMounts(path, {}, context))
  // A system folder may hold the home folder.
  const home = [realPath(context.folders.home)].filter(
    (path) => existsSync(path) && system.some((above) => isWithin(above, path)),
  )
  const covered = outermost([...own.hidden, ...git.hidden, ...otherMounts.flatMap(({hidden}) => hidden)])
  if (covered.length + own.kept.length > MAX_COVERS)
    throw new ToolError(
      'too_large',
      `${inline(context.boundary.show(project))} has too many secrets to hide`,
      'Pass a smaller folder as path.',
    )

  const readOnly = (path: string): string[] => ['--ro-bind', path, path]
  const visible = [...system, ...extra]
  const searchPath = (context.env.PATH ?? '')
    .split(delimiter)
    .filter((entry) => visible.some((above) => isWithin(above, entry)))
  const variables = {
    ...Object.fromEntries(KEPT_VARIABLES.map((name) => [name, context.env[name]])),
    ...{
      PATH: [...new Set([...searchPath, '/usr/bin', '/bin'])].join(delimiter),
      HOME: '/tmp',
      TMPDIR: '/tmp',
      TERM: 'dumb',
      XDG_CACHE_HOME: cache && CACHE,
    },
  }
  const empty = join(scratchFolder(context), 'empty')
  writeFileSync(empty, '')
  const kept = isGuarded || guardsGit ? own.kept : []
  const argsAround = (projectMount: string[]): string[] => [
    ...ISOLATION,
    ...system.flatMap((path) =>
      linkTarget(path) === undefined ? readOnly(path) : ['--symlink', linkTarget(path) ?? '', path],
    ),
    ...['--tmpfs', '/tmp', ...home.flatMap((path) => ['--tmpfs', path])],
    ...[...extra, ...git.shown].flatMap(readOnly),
    ...(cache ? ['--bind', cache, CACHE] : []),
    ...projectMount,
    ...kept.flatMap(readOnly),
    ...covered.flatMap((path) =>
      entryAt(path)?.isDirectory() ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', empty, path],
    ),
    ...['--proc', '/proc', '--remount-ro', '/proc', '--dev', '/dev', '--remount-ro', '/', '--chdir', folder.real],
    ...Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
  ]
  const lacksOwn = own.repositories.length > 0 && own.objects.length + git.shown.length === 0
  return {
    argsAround,
    mountPoints: [...kept, ...covered].filter((path) => isWithin(project, path)),
    facts: {namesGit, breaksGit: git.hidden.length > 0 || lacksOwn},
  }
}

/** What stays read-only in a writable project: what runs by itself later, gtools' own, and what the config closes. */
function keptTest({config, env, folders}: Pick<ShellContext, 'config' | 'env' | 'folders'>): (path: string) => boolean {
  const isSelfRunning = selfRunningTest({env, folders})
  const closed = closedToWrites(config.permissions?.deny ?? [], folders.home)
  const own = ownFolders(folders)
  return (path) => isSelfRunning(path) || closed.test(path) || own.includes(path)
}

const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(other, path)))
