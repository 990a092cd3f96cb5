import {existsSync} from 'node:fs'
import {isToolError, ToolError} from '../../base/errors.ts'
import {findProgram} from '../../base/process/programs.ts'
import {decodeUtf8} from '../../base/process/records.ts'
import {runProgram} from '../../base/process/run.ts'
import {clip, type Ends} from '../../base/wording.ts'
import type {ShellContext} from './context.ts'

/**
 * bubblewrap exits with 1 when it cannot start, as a command may, so the first byte of output says that it has. Output
 * goes through a pipe, as a socket cannot be opened as /dev/stdout. `cat` is the first process, and outlives the kill.
 */
const SUPERVISED = `mkfifo /dev/output && printf + || exit
(exec 3>/dev/output; "$0" -c "$1" >&3 2>&3 3>&- </dev/null; echo "status $?" >&2; kill -s KILL -- -1) &
exec cat /dev/output`

/** As a shell reports SIGKILL. */
const KILLED = 137

export interface Finished {
  /** Null if the deadline ended it. */
  status: number | null
  output: Ends
}

/** When the command ends, so does all that it has started. */
export async function runInSandbox(
  sandbox: string[],
  command: string,
  context: Pick<ShellContext, 'budget' | 'env' | 'softDeadline'>,
): Promise<Finished> {
  const shell = existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh'
  let exit: {status: number | null; stderr: string} = {status: null, stderr: ''}
  const chunks = runProgram({
    program: 'bubblewrap',
    executable: findProgram('bubblewrap', context.env),
    args: [...sandbox, '--', '/bin/sh', '-c', SUPERVISED, shell, command],
    cwd: '/',
    // Its first process stays in the sandbox, where its environment could be read.
    env: {},
    signal: context.softDeadline,
    succeeded(ended) {
      exit = {stderr: ended.stderr, status: Number(/^status (\d+)$/m.exec(ended.stderr)?.[1] ?? KILLED)}
      return true
    },
  })
  const output = {head: '', tail: '', length: 0}
  try {
    for await (const text of decodeUtf8(chunks)) {
      if (output.head.length <= context.budget) output.head += text
      output.tail = (output.tail + text).slice(-context.budget)
      output.length += text.length
    }
  } catch (error) {
    if (!isToolError(error, 'timeout') || output.length === 0) throw error
  }
  if (output.length === 0) {
    const hint = 'Nothing was run. Ask the user to let bubblewrap use user namespaces.'
    throw new ToolError('missing_dependency', `The sandbox cannot start: ${clip(exit.stderr.trim(), 300)}`, hint)
  }
  return {status: exit.status, output: {head: output.head.slice(1), tail: output.tail, length: output.length - 1}}
}
