import {readdirSync, readFileSync} from 'node:fs'
import {systemCode} from '../errors.ts'

const PAGE_BYTES = 4096

/** When a process started, which tells it from a later one with the same id. Empty where the system does not say. */
export const startTimeOf = (pid: number): string => statusOf(pid)[19] ?? ''

/** A zombie is not running, though its id is still taken. */
export function isRunning(pid: number, startTime = ''): boolean {
  try {
    process.kill(pid, 0)
  } catch (error) {
    if (systemCode(error) !== 'EPERM') return false
  }
  const [state] = statusOf(pid)
  return state !== 'Z' && (state === undefined || startTime === '' || startTime === startTimeOf(pid))
}

/** A negative id names a process group. */
export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal)
  } catch {
    // It has ended already.
  }
}

/** The resident bytes of a process group. Null where the system does not say. */
export function groupMemoryOf(leader: number): number | null {
  if (statusOf(leader).length === 0) return null
  const members = readdirSync('/proc')
    .map((name) => statusOf(Number(name)))
    .filter((fields) => fields[2] === String(leader))
  return members.reduce((sum, fields) => sum + Number(fields[21]) * PAGE_BYTES, 0)
}

/** The fields after the name, on Linux. */
function statusOf(pid: number): string[] {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, 'latin1')
    return status.slice(status.lastIndexOf(')') + 2).split(' ')
  } catch {
    return []
  }
}
