// Emacs puts each program that it starts into a session of its own, out of reach of a signal to its process group.
// So a family of processes is known by a variable that they all inherit.
import {randomUUID} from 'node:crypto'
import {existsSync, readdirSync, readFileSync} from 'node:fs'
import {kill} from './liveness.ts'
import {runToEnd} from './run.ts'

/** A process may start another while the family is being looked up. */
const MAX_ROUNDS = 5

export interface Family {
  /** To be added to the environment of its first member. */
  mark: Record<string, string>
  kill(): void
}

export function newFamily(): Family {
  const id = randomUUID()
  return {
    mark: {GTOOLS_FAMILY: id},
    kill() {
      const killed = new Set<number>()
      for (let round = 0; round < MAX_ROUNDS; round++) {
        const found = membersOf(`GTOOLS_FAMILY=${id}`).filter((pid) => !killed.has(pid))
        if (found.length === 0) return
        // The group takes along those that have cleared their environment.
        for (const pid of found) {
          kill(-pid)
          kill(pid)
          killed.add(pid)
        }
      }
    },
  }
}

function membersOf(mark: string): number[] {
  if (!existsSync('/proc/self/environ')) {
    const {stdout} = runToEnd('/bin/ps', ['-xEww', '-o', 'pid=,command='], {env: {}})
    return stdout.split('\n').flatMap((line) => (line.includes(mark) ? Number.parseInt(line, 10) : []))
  }
  return readdirSync('/proc').flatMap((name) => {
    try {
      return /^\d+$/.test(name) && readFileSync(`/proc/${name}/environ`).includes(mark) ? Number(name) : []
    } catch {
      return []
    }
  })
}
