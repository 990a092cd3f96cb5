// Emacs puts each program that it starts into a session of its own, out of reach of a signal to its process group.
// So a family of processes is known by a variable that they all inherit. It is found and ended by a shell script, as
// that must also happen once gtools is dead.
import {randomUUID} from 'node:crypto'
import type {Environment} from '../folders.ts'
import {runToEnd, startWatchdog} from './run.ts'

/** $1 is the id of the family. The brackets keep the search from finding itself. */
const FUNCTIONS = `
marked() {
  if [ -e /proc/self/environ ]; then grep -ls "GTOOLS_FAMIL[Y]=$1" /proc/[0-9]*/environ | cut -d / -f 3
  else ps -xEww -o pid=,command= | awk "/GTOOLS_FAMIL[Y]=$1/ {print \\$1}"
  fi
}
freeze_with_descendants() {
  for pid; do
    kill -s STOP $pid && echo $pid && freeze_with_descendants $(cat /proc/$pid/task/*/children)
  done
}`

/**
 * Descendants and groups take along those that have cleared their environment. There are several rounds, since a
 * process may start another while the family is being looked up.
 */
const KILL = `${FUNCTIONS}
for round in 1 2 3 4 5; do
  members=$(freeze_with_descendants $(marked "$1"))
  [ -n "$members" ] || break
  for pid in $members; do kill -s KILL -- -$pid $pid; done
done`

const KILL_AND_CLEAR = `${KILL}
[ -z "$2" ] || rm -rf -- "$2"`

/** Processes that end together, at the latest when gtools dies. */
export interface Family {
  /** To be added to the environment of its first member. */
  mark: Record<string, string>
  kill(): void
  /** For when its first member has ended by itself. */
  stopWatching(): void
}

/** Should gtools die, the family's scratch folder is removed too. */
export function newFamily({PATH = ''}: Environment, scratchFolder = ''): Family {
  const id = randomUUID()
  const env = {PATH: `/usr/bin:/bin:${PATH}`}
  return {
    mark: {GTOOLS_FAMILY: id},
    kill: () => runToEnd('/bin/sh', ['-c', KILL, 'sh', id], {env}),
    stopWatching: startWatchdog(KILL_AND_CLEAR, [id, scratchFolder], env),
  }
}
