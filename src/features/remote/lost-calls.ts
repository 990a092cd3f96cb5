// What became of a call whose answer was lost with the connection. Each run that may change something first claims its
// name, as a file. A later call then finds the run and ends it, or else takes the name itself, so that a request which
// is still on its way can never start. The journal says whether the run has made its change.
import {readdirSync, readFileSync, rmSync, statSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {systemCode, ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {makePrivateFolder} from '../../base/make-folder.ts'
import {isRunning, kill, startTimeOf} from '../../base/process/liveness.ts'
import {inStateFolder} from '../../base/state-folder.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {clip} from '../../base/wording.ts'

/** As long as the journal keeps a change. */
const KEPT_MS = 30 * 86_400_000

const GIVEN_UP = 'given up'

const claimsFolder = ({state}: Folders): string => join(state, 'remote-runs')

/** Returns what the file holds, which is `content` unless it was there before. */
function createOnce(run: string, content: string, folders: Folders): string {
  const folder = claimsFolder(folders)
  const file = join(folder, run.replace(/\W/g, '-'))
  return inStateFolder(folder, () => {
    makePrivateFolder(folder)
    try {
      writeFileSync(file, content, {flag: 'wx', mode: 0o600})
      return content
    } catch (error) {
      if (systemCode(error) !== 'EEXIST') throw error
      return readFileSync(file, 'utf8')
    }
  })
}

export function claimRun(run: string, folders: Folders): void {
  if (createOnce(run, [process.pid, startTimeOf(process.pid), Date.now()].join(' '), folders) === GIVEN_UP)
    throw new ToolError('cancelled', 'The call arrived after its connection was given up', 'Repeat it.')
}

/** A sentence for the answer of the next call. */
export async function describeLostRun(
  {run, tool}: {run: string; tool: string},
  context: Pick<Surroundings, 'conversation' | 'folders'> & {signal: AbortSignal},
): Promise<string> {
  const subject = `The call of ${tool} that lost its connection`
  const claim = createOnce(run, GIVEN_UP, context.folders)
  if (claim === GIVEN_UP) return `${subject} never started, so it changed nothing.`
  const [pid, startTime, startedAt] = claim.split(' ')
  const isAlive = (): boolean => Number(pid) > 0 && isRunning(Number(pid), startTime)
  if (isAlive()) kill(Number(pid), 'SIGTERM')
  while (isAlive()) await sleep(20, undefined, {signal: context.signal})

  const {pastChanges} = await import('../../services/changes/history.ts')
  for await (const change of pastChanges(context)) {
    if (!('entry' in change)) continue
    const {id, time, summary, conversation} = change.entry
    if (Date.parse(time) < Number(startedAt)) break
    if (conversation === context.conversation && change.entry.tool === tool)
      return `${subject} did make its change, so do not repeat it: ${clip(summary, 300)} (change ${id}).`
  }
  const command = tool === 'run_shell_command' ? ' Its command may have run, in part or whole: see shell_job.' : ''
  return `${subject} made no change.${command}`
}

export function forgetOldRuns(folders: Folders): void {
  const folder = claimsFolder(folders)
  try {
    for (const name of readdirSync(folder))
      if (statSync(join(folder, name)).mtimeMs < Date.now() - KEPT_MS) rmSync(join(folder, name), {force: true})
  } catch {
    // There may be none yet, and a later connection tries again.
  }
}
