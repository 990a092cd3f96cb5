// A lock that holds across all processes of this user. It is a folder that holds one file, named after its
// owner. Renaming a folder onto it works only while it is empty, and a dead owner's file is removed by its name, so
// two processes that both find the owner dead cannot both get in.
import {mkdirSync, readdirSync, renameSync, rmSync, writeFileSync} from 'node:fs'
import {hostname} from 'node:os'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {systemCode} from '../errors.ts'
import {isRunning, startTimeOf} from './liveness.ts'

/** Whether a process on another machine that shares the home folder still runs cannot be asked. */
const FOREIGN_OWNER_MS = 600_000

const HELD = 'held'

export type Release = () => void

export async function lock(folder: string, signal: AbortSignal): Promise<Release> {
  for (;;) {
    const release = tryLock(folder)
    if (release) return release
    await sleep(10 + Math.random() * 40)
    signal.throwIfAborted()
  }
}

/** Undefined while a live process holds the lock. */
export function tryLock(folder: string): Release | undefined {
  const held = join(folder, HELD)
  mkdirSync(held, {recursive: true, mode: 0o700})
  if (removeDeadOwners(held) > 0) return undefined

  const owner = [process.pid, startTimeOf(process.pid), Date.now(), hostname()].join('+')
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

function isAlive(owner: string): boolean {
  const [pid, startTime, since, host] = owner.split('+')
  return host === hostname() ? isRunning(Number(pid), startTime) : Date.now() - Number(since) < FOREIGN_OWNER_MS
}
