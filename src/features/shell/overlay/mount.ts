// A command runs on an overlay of the project: it reads the real files, and all that it writes lands in an upper folder.
// upper.ts reads that as a list of `WrittenEntry`. What git ignores (ignored.ts) can stay as a layer between the two
// (outputs.ts), and capture.ts turns the list into a change for the write path.
import {chmodSync, mkdirSync, mkdtempSync, statSync} from 'node:fs'
import {join} from 'node:path'
import type {Environment} from '../../../base/folders.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {isWithin, realPath} from '../../../base/paths.ts'
import {wholeText} from '../../../base/process/records.ts'
import {type Exit, runProgram} from '../../../base/process/run.ts'
import {inStateFolder} from '../../../base/state-folder.ts'
import {clip} from '../../../base/wording.ts'
import {permissionsOf} from '../../../services/changes/modes.ts'
import {forceRemove} from './force-remove.ts'

export const upperOf = (home: string): string => join(home, 'upper')

const workOf = (home: string): string => join(home, 'work')

export const namesFileOf = (home: string): string => join(home, 'names')

/** Makes the folders of an overlay in `home`, and returns the arguments that mount it. The layers have the lowest first. */
export function prepareOverlay(project: string, layers: string[], home: string): string[] {
  inStateFolder(home, () => {
    mkdirSync(upperOf(home))
    mkdirSync(workOf(home))
    // The top of an overlay shows the mode of its upper folder.
    chmodSync(upperOf(home), permissionsOf(statSync(project)))
  })
  return [...layerArguments([project, ...layers]), '--overlay', upperOf(home), workOf(home), project]
}

export function discardOverlay(home: string): void {
  forceRemove(upperOf(home))
  forceRemove(workOf(home))
  forceRemove(namesFileOf(home))
}

export const layerArguments = (layers: string[]): string[] => layers.flatMap((layer) => ['--overlay-src', layer])

/** Runs a script of ours that sees the whole system read-only, and an overlay where `mount` puts it. */
export function runBesideOverlay(
  mount: string[],
  script: string[],
  {env, signal}: {env: Environment; signal: AbortSignal},
  succeeded?: (exit: Exit) => boolean,
): Promise<string> {
  const args = ['--unshare-all', '--die-with-parent', '--ro-bind', '/', '/', ...mount, '--', '/bin/sh', '-c', ...script]
  return wholeText(runProgram({program: 'bubblewrap', args, cwd: '/', env, signal, succeeded, isWatched: true}))
}

/** What is known to stand in the way without trying. */
export const findPlainObstacle = (project: string, shellFolder: string): string | undefined =>
  isWithin(project, realPath(shellFolder))
    ? "this folder holds gtools' state, where the overlay would be kept"
    : undefined

/** Why a project cannot have an overlay, or undefined if it can. Without a project, an empty folder is tried. */
export async function findOverlayObstacle(
  project: string | undefined,
  shellFolder: string,
  context: {env: Environment; signal: AbortSignal},
): Promise<string | undefined> {
  const home = inStateFolder(shellFolder, () => {
    makePrivateFolder(shellFolder)
    return mkdtempSync(join(shellFolder, 'probe-'))
  })
  let obstacle: string | undefined
  try {
    const lower = project ?? mkdtempSync(join(home, 'lower-'))
    await runBesideOverlay(prepareOverlay(lower, [], home), [':'], context, ({status, stderr}) => {
      if (status !== 0) obstacle = describeObstacle(stderr)
      return true
    })
    return obstacle
  } finally {
    forceRemove(home)
  }
}

/** From what bubblewrap says when it does not start with an overlay. */
export function describeObstacle(stderr: string): string {
  if (/Unknown option --overlay/.test(stderr)) return 'this bubblewrap has no overlays, which came with 0.11'
  const reason = clip(stderr.trim().split(': ').at(-1) ?? '', 200)
  return `the system refuses an overlay here (${reason}), as it does before Linux 5.11, for a folder with a mount in it, or with gtools' state on NFS`
}
