import {readFileSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {entryAt, realPath} from '../../base/paths.ts'
import {wholeText} from '../../base/process/records.ts'
import {type Exit, runProgram} from '../../base/process/run.ts'
import {inline} from '../../base/wording.ts'
import type {Boundary} from '../../services/access/boundary.ts'
import {gitEnvironment} from './environment.ts'

export interface Layout {
  /** The top of the work tree. */
  top: string
  gitFolder: string
  /** Where the objects are, which linked work trees share. */
  commonFolder: string
  isShallow: boolean
  /** The filter drivers that the repository's own config defines. The user's global ones, such as LFS, are trusted. */
  ownFilters: string[]
  /** Its own config has `status.showUntrackedFiles=no`, as a repository of dotfiles does. */
  hidesUntracked: boolean
  /** Its refs are not files, but lie in a reftable. */
  hasRefDatabase: boolean
}

/** rev-parse repeats a flag that it does not know, which parts paths that may hold line breaks. */
const SEPARATOR = '--gtools-separator'

export async function discoverLayout(
  folder: string,
  {boundary, env, signal}: {boundary: Boundary; env: Environment; signal: AbortSignal},
): Promise<Layout> {
  const git = (args: string[], succeeded: (exit: Exit) => boolean): Promise<string> =>
    wholeText(runProgram({program: 'git', args, cwd: folder, env: gitEnvironment(env), signal, succeeded}))
  const questions = ['--show-toplevel', '--git-dir', '--git-common-dir', '--is-shallow-repository']
  const [answers, config] = await Promise.all([
    git(['rev-parse', '--path-format=absolute', ...questions.flatMap((question) => [question, SEPARATOR])], (exit) =>
      isRepository(exit, boundary.show(folder)),
    ),
    git(['config', '--null', '--show-scope', '--list'], () => true),
  ])
  const [top = '', gitFolder = '', commonFolder = '', isShallow] = answers.split(`\n${SEPARATOR}\n`)
  const own = ownSettings(config)
  refuseIfOutsideRoots({top, gitFolder, commonFolder}, own.has('core.worktree'), boundary)

  const ownFilters = [...own.keys()].flatMap((key) => /^filter\.(.*)\.(clean|process)$/s.exec(key)?.[1] ?? [])
  // A name that is not UTF-8 cannot be passed back to git, so that filter could not be switched off.
  if (ownFilters.some((name) => name.includes('\ufffd'))) {
    throw new ToolError(
      'denied',
      'The repository defines a filter whose name is not UTF-8',
      'Ask the user to rename it.',
    )
  }
  return {
    top,
    gitFolder,
    commonFolder,
    isShallow: isShallow === 'true',
    ownFilters: [...new Set(ownFilters)],
    hidesUntracked: /^(no|false|off|0)$/i.test(own.get('status.showuntrackedfiles') ?? ''),
    hasRefDatabase: (own.get('extensions.refstorage') ?? 'files') !== 'files',
  }
}

/** Each setting is its scope, a NUL, its key, a line feed and its value if it has one, and a NUL. The last one counts. */
function ownSettings(config: string): Map<string, string> {
  const settings = new Map<string, string>()
  for (const [, scope, key = '', value = ''] of config.matchAll(/(\w+)\0([^\n\0]*)\n?([^\0]*)\0/g)) {
    if (scope === 'local' || scope === 'worktree') settings.set(key, value)
  }
  return settings
}

function isRepository({status, stderr}: Exit, shown: string): boolean {
  if (/dubious ownership|unsafe repository/.test(stderr)) {
    const remedy = /git config --global .*/.exec(stderr)?.[0]
    const message = `Git does not trust the repository at ${inline(shown)}, which belongs to another user`
    throw new ToolError('denied', message, `If the user trusts it, they can run: ${remedy}`)
  }
  if (/not a git repository|must be run in a work tree|invalid gitfile/i.test(stderr)) {
    const hint = 'Pass a folder of a checked-out repository as path.'
    throw new ToolError('not_a_repository', `${inline(shown)} is not in a git work tree`, hint)
  }
  return status === 0
}

/**
 * History tells of the whole work tree, so all of that must be inside the roots. The git folder may lie outside only
 * if it names this work tree itself, as those of linked work trees and submodules do.
 */
function refuseIfOutsideRoots(
  {top, gitFolder, commonFolder}: Record<'top' | 'gitFolder' | 'commonFolder', string>,
  declaresWorkTree: boolean,
  boundary: Boundary,
): void {
  if (!boundary.contains(realPath(top))) throw boundary.outside(`The repository at ${top}`)
  boundary.admit(top)
  const isVouchedFor = !boundary.contains(realPath(gitFolder)) && (declaresWorkTree || linksBack(gitFolder, top))
  if (!isVouchedFor) for (const folder of [gitFolder, commonFolder]) boundary.admit(folder)
}

function linksBack(gitFolder: string, top: string): boolean {
  const backLink = join(gitFolder, 'gitdir')
  if (!entryAt(backLink)?.isFile()) return false
  return realPath(resolve(gitFolder, readFileSync(backLink, 'utf8').trimEnd())) === join(top, '.git')
}
