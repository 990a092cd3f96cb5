// A lock that holds across all processes and threads of this user. It is a folder that holds one file, named after its
// owner. Renaming a folder onto it works only while it is empty, and a dead owner's file is removed by its name, so
// two processes that both find the owner dead cannot both get in.
import {mkdirSync, readdirSync, renameSync, rmSync, writeFileSync} from 'node:fs'
import {hostname} from 'node:os'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {threadId} from 'node:worker_threads'
import {isToolError, systemCode, ToolError} from '../errors.ts'
import {makePrivateFolder} from '../make-folder.ts'
import {linkTarget} from '../paths.ts'
import {inline} from '../wording.ts'
import {isRunning, startTimeOf} from './liveness.ts'

/** Whether a process on another machine that shares the home folder still runs cannot be asked. */
const FOREIGN_OWNER_MS = 600_000

const HELD = 'held'

interface Owner {
  /** The id by which the system knows its thread, or else its process. */
  task: number
  startTime: string | undefined
  since: number
  host: string | undefined
  pid: number
}

export type Release = () => void

/** When the signal says that time is up, the error names the holder. */
export async function lock(folder: string, signal: AbortSignal): Promise<Release> {
  for (;;) {
    const release = tryLock(folder)
    if (release) return release
    await sleep(10 + Math.random() * 40)
    if (isToolError(signal.reason, 'timeout')) throw stillHeld(folder)
    signal.throwIfAborted()
  }
}

/** Undefined while a live process holds the lock. */
export function tryLock(folder: string): Release | undefined {
  const held = join(folder, HELD)
  makePrivateFolder(held)
  if (removeDeadOwners(held) > 0) return undefined

  const task = currentTask()
  const owner = [task, startTimeOf(task), Date.now(), hostname(), process.pid, threadId].join('+')
  const claim = join(folder, owner)
  try {
    mkdirSync(claim, {mode: 0o700})
    writeFileSync(join(claim, owner), '', {mode: 0o600})
    renameSync(claim, held)
  } catch (error) {
    rmSync(claim, {recursive: true, force: true})
    if (systemCode(error) === 'ENOTEMPTY' || systemCode(error) === 'EEXIST') return undefined
    throw error
  }
  removeDeadOwners(folder)
  return () => {
    try {
      rmSync(join(held, owner))
    } catch {
      // The lock ends with this process, and what was done under it must still be reported.
    }
  }
}

/** Removes what dead owners have left in a folder, and returns how many live ones there are. */
function removeDeadOwners(folder: string): number {
  const owners = readdirSync(folder).filter((name) => name !== HELD)
  const dead = owners.filter((owner) => !isAlive(owner))
  for (const owner of dead) rmSync(join(folder, owner), {recursive: true, force: true})
  return owners.length - dead.length
}

/** Linux knows a thread as it knows a process, so there a worker that was terminated is seen to be dead. */
function currentTask(): number {
  const [pid, , task] = linkTarget('/proc/thread-self')?.split('/') ?? []
  return Number(pid) === process.pid ? Number(task) : process.pid
}

function parseOwner(owner: string): Owner {
  const [task, startTime, since, host, pid = task] = owner.split('+')
  return {task: Number(task), startTime, since: Number(since), host, pid: Number(pid)}
}

function isAlive(owner: string): boolean {
  const {task, startTime, since, host} = parseOwner(owner)
  return host === hostname() ? isRunning(task, startTime) : Date.now() - since < FOREIGN_OWNER_MS
}

function stillHeld(folder: string): ToolError {
  const [owner] = readdirSync(join(folder, HELD))
  if (owner === undefined)
    return new ToolError('not_ready', `Other calls kept the lock ${inline(folder)}`, 'Repeat the call.')
  const {since, host, pid} = parseOwner(owner)
  const seconds = Math.round((Date.now() - since) / 1000)
  const holder = `process ${pid}${host === hostname() ? '' : ` on ${host}`}`
  return new ToolError(
    'not_ready',
    `Another call of gtools, in ${holder}, has held the lock ${inline(folder)} for ${seconds} s`,
    'Nothing was done. Repeat the call later. If the lock stays held, ask the user to look at that process.',
    {lock: folder, pid, host, held_seconds: seconds},
  )
}
