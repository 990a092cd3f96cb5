// Every subprocess of gtools starts here, through execa. `runProgram` streams the output of a program that a call waits
// for, `runToEnd` blocks for a short one, and `startDetached` starts one that outlives the call.
// `startWatchdog` cleans up after a gtools that was killed.
import type {Readable} from 'node:stream'
import {type Options as ExecaOptions, execa, execaSync, type ResultPromise} from 'execa'
import {ToolError} from '../errors.ts'
import type {Environment} from '../folders.ts'
import {clip} from '../wording.ts'
import {kill} from './liveness.ts'
import {findProgram, missingProgram, type Program} from './programs.ts'

export interface Exit {
  status: number
  stderr: string
}

export interface Invocation {
  program: Program
  /** A particular copy of it. By default, the one on the PATH of `env`. */
  executable?: string
  args: string[]
  cwd: string
  /** Its whole environment. */
  env: Environment
  signal: AbortSignal
  input?: string | Readable
  /** The caller's own watchdog ends it, should gtools die. */
  isWatched?: boolean
  /** Whether the program did its job; it may also throw a better error. By default, whether the status is 0. */
  succeeded?(exit: Exit): boolean
}

const MAX_STDERR_LENGTH = 65_536

/** These are done in a moment as a rule, and would then have paid for a watchdog in vain. */
const QUICK_PROGRAMS: Program[] = ['git', 'ripgrep', 'fd', 'find']
const QUICK_MS = 250

/** A subprocess gets only the environment that it is given, and a failure is a result to be judged. */
const ALWAYS = {extendEnv: false, reject: false} as const

/** It leads a process group of its own, so that its children can be ended with it. Its output is read as it comes. */
const DETACHED = {...ALWAYS, detached: true, buffer: false} as const

/** A program's output as it arrives. The program is killed when the reader stops, the signal aborts or gtools dies. */
export async function* runProgram(invocation: Invocation): AsyncGenerator<Buffer> {
  const {program, args, cwd, env, signal, input, succeeded = ({status}) => status === 0} = invocation
  const executable = invocation.executable ?? findProgram(program, env)
  if (executable === undefined) throw missingProgram(program)
  signal.throwIfAborted()

  const subprocess = execa(executable, args, {...DETACHED, cwd, env, ...(input ? {input} : {stdin: 'ignore'})})
  const killGroup = (): void => {
    if (subprocess.pid !== undefined) kill(-subprocess.pid)
  }
  signal.addEventListener('abort', killGroup)
  const stopWatching = invocation.isWatched ? undefined : watchGroup(program, subprocess.pid)
  let stderr = ''
  subprocess.stderr.setEncoding('utf8').on('data', (text: string) => {
    if (stderr.length < MAX_STDERR_LENGTH) stderr += text
  })
  try {
    yield* subprocess.stdout
    const {exitCode, signal: killedBy, cause} = await subprocess
    signal.throwIfAborted()
    if (subprocess.pid === undefined) throw cause
    if (exitCode === undefined) throw programFailed(program, `it was killed by ${killedBy}`)
    if (!succeeded({status: exitCode, stderr}))
      throw programFailed(program, stderr.trim() || `exit status ${exitCode}`, exitCode)
  } finally {
    signal.removeEventListener('abort', killGroup)
    if (subprocess.exitCode === null && subprocess.signalCode === null) killGroup()
    stopWatching?.()
  }
}

/** Has a program's process group killed if gtools dies, until the returned function is called. */
function watchGroup(program: Program, leader: number | undefined): (() => void) | undefined {
  if (leader === undefined) return undefined
  const watch = (): (() => void) => startWatchdog('kill -s KILL -- "-$1"', [String(leader)], {})
  if (!QUICK_PROGRAMS.includes(program)) return watch()
  let stopWatching: (() => void) | undefined
  const timer = setTimeout(() => {
    stopWatching = watch()
  }, QUICK_MS)
  return () => {
    clearTimeout(timer)
    stopWatching?.()
  }
}

/**
 * Has a shell script run if gtools dies, until the returned function is called. The shell waits on a pipe, which the
 * system closes however gtools ends.
 */
export function startWatchdog(script: string, args: string[], env: Environment): () => void {
  const watchdog = startDetached('/bin/sh', ['-c', `read -r _\n${script}`, 'gtools-watchdog', ...args], {
    cwd: '/',
    env,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  return () => watchdog.kill('SIGKILL')
}

const programFailed = (program: Program, reason: string, status: number | string = reason): ToolError =>
  new ToolError('failed', `${program} failed: ${clip(reason, 500)}`, 'Mend what it reports, or tell the user.', {
    program,
    status,
  })

/** Blocks, so that no deadline or signal handler runs meanwhile. The status is undefined if it did not exit by itself. */
export function runToEnd(
  executable: string,
  args: string[],
  options: {env: Environment; timeout?: number; cwd?: string},
): {status: number | undefined; stdout: string; stderr: string} {
  const {exitCode, stdout, stderr} = execaSync(executable, args, {
    ...ALWAYS,
    ...options,
    cwd: options.cwd ?? '/',
    stdin: 'ignore',
  })
  return {status: exitCode, stdout: stdout ?? '', stderr: stderr ?? ''}
}

type DetachedOptions = Required<Pick<ExecaOptions, 'cwd' | 'env' | 'stdio'>>

/**
 * Returns execa's subprocess, which is also a promise. That resolves once the process has ended and its pipes are
 * closed, and never rejects. If the process could not be started, it has no `pid`, and the result says why. Whoever
 * starts it must listen to its output at once, and either end it, or destroy its pipes and `unref` it.
 */
export const startDetached = <const Options extends DetachedOptions>(
  executable: string,
  args: string[],
  options: Options,
): ResultPromise<typeof DETACHED & Options> =>
  execa<typeof DETACHED & Options>(executable, args, {...DETACHED, ...options})
