// Not execa: loading it takes as long as all else that `git-status` does.
import {spawn} from 'node:child_process'
import {ToolError} from '../errors.ts'
import {clip} from '../wording.ts'
import {kill} from './liveness.ts'
import {locate, missingProgram, type Program} from './programs.ts'

export interface Exit {
  status: number
  stderr: string
}

export interface Invocation {
  program: Program
  /** A particular copy of it. By default, the one on PATH. */
  executable?: string
  args: string[]
  cwd: string
  signal: AbortSignal
  /** The whole environment. By default, that of this process. */
  env?: NodeJS.ProcessEnv
  input?: string
  /** Whether the program did its job; it may also throw a better error. By default, whether the status is 0. */
  succeeded?(exit: Exit): boolean
}

const MAX_STDERR_LENGTH = 65_536

/** A program's output as it arrives. The program is killed when the reader stops or the signal aborts. */
export async function* run(invocation: Invocation): AsyncGenerator<Buffer> {
  const {program, args, cwd, signal, env = process.env, input, succeeded = ({status}) => status === 0} = invocation
  const executable = invocation.executable ?? locate(program)
  if (executable === undefined) throw missingProgram(program)
  signal.throwIfAborted()

  const child = spawn(executable, args, {cwd, env, detached: true})
  // A program that ends without reading is judged by its status.
  child.stdin.on('error', () => {}).end(input)
  const ended = new Promise<number | string | Error>((resolve) => {
    child.on('close', (status, killedBy) => resolve(status ?? `it was killed by ${killedBy}`)).on('error', resolve)
  })
  // The child leads its own process group, so its children end with it.
  const killGroup = (): void => void (child.pid && kill(-child.pid))
  signal.addEventListener('abort', killGroup)
  let stderr = ''
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    if (stderr.length < MAX_STDERR_LENGTH) stderr += text
  })
  try {
    yield* child.stdout
    const status = await ended
    signal.throwIfAborted()
    if (status instanceof Error) throw status
    if (typeof status === 'number' && succeeded({status, stderr})) return
    const reason = clip(typeof status === 'string' ? status : stderr.trim() || `exit status ${status}`, 500)
    throw new ToolError('failed', `${program} failed: ${reason}`, 'Mend what it reports, or tell the user.', {
      program,
      status,
    })
  } finally {
    signal.removeEventListener('abort', killGroup)
    if (child.exitCode === null && child.signalCode === null) killGroup()
  }
}
