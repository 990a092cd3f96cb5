// Runs git as the user would, with their hooks, filters and signing, but with no terminal to prompt on.
import {setTimeout as sleep} from 'node:timers/promises'
import {stripVTControlCharacters} from 'node:util'
import type {Environment} from '../../../base/folders.ts'
import {entryAt, realPath} from '../../../base/paths.ts'
import {groupMemoryOf, kill} from '../../../base/process/liveness.ts'
import {findProgram, missingProgram} from '../../../base/process/programs.ts'
import {wholeText} from '../../../base/process/records.ts'
import {type Invocation, runProgram, startDetached, startWatchdog} from '../../../base/process/run.ts'
import {type Ends, headAndTail} from '../../../base/wording.ts'
import {containsPrivateKey} from '../../../services/access/private-key.ts'
import type {Repository} from '../repository.ts'
import type {WriteContext} from './context.ts'
import {sleepSync} from './sleep-sync.ts'

export interface GitCommand {
  args: string[]
  input?: string
  /** In place of the repository's own. */
  indexFile?: string
}

export interface GitEnding {
  /** `stopped` is by the deadline or by the caller. */
  how: 'succeeded' | 'failed' | 'stopped'
  /** What git and the hooks have printed. */
  output: string
}

const SETTINGS = [
  // A submodule has hooks and filters of its own, which nobody has trusted.
  'submodule.recurse=false',
  'diff.ignoreSubmodules=dirty',
  // These would start programs that outlive the call.
  'core.fsmonitor=false',
  'maintenance.auto=false',
  'gc.auto=0',
  'i18n.commitEncoding=UTF-8',
]

/** Any other of git's variables would redirect it. */
const KEPT_VARIABLES = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$|EXEC_PATH$|AUTHOR_|COMMITTER_|SSH|SSL_|LFS_)/

const MAX_OUTPUT_LENGTH = 20_000
const GRACE_MS = 2000
const LAST_OUTPUT_MS = 200

function userEnvironment({layout, context}: Repository): Environment {
  const inherited = Object.entries(context.env).filter(
    ([name]) => !name.startsWith('GIT_') || KEPT_VARIABLES.test(name),
  )
  // With GIT_DIR, a hook could not use another repository. So it is set only where git would not find this one.
  const marker = `${layout.top}/.git`
  const isFound = entryAt(marker)?.isFile() || realPath(marker) === realPath(layout.gitFolder)
  return {
    ...Object.fromEntries(inherited),
    ...(!isFound && {GIT_DIR: layout.gitFolder, GIT_WORK_TREE: layout.top}),
    GIT_EDITOR: ':',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
    // gpg asks for a passphrase on the terminal that this names, else on that of its agent, and waits for ever on
    // /dev/null. With one that cannot be opened it fails at once. A graphical prompt still works.
    GPG_TTY: '/dev/null/no-terminal',
    LANGUAGE: 'en',
  }
}

/** For a question whose answer depends on the user's own settings, and for which git runs nothing. */
export function queryAsUser(
  repository: Repository,
  args: string[],
  succeeded?: Invocation['succeeded'],
): Promise<string> {
  const {layout, context} = repository
  const env = userEnvironment(repository)
  return wholeText(runProgram({program: 'git', args, cwd: layout.top, env, signal: context.signal, succeeded}))
}

/**
 * `settle` is called once, as soon as git has ended in whatever way, and must not wait for anything: a cancelled call
 * is answered at once, and its process ends. Once this returns, no deadline stops the call any more.
 */
export async function runWithHooks(
  repository: Repository,
  {args, input = '', indexFile}: GitCommand,
  settle: (how: GitEnding['how']) => void,
  {signal, softDeadline, commit}: Pick<WriteContext, 'signal' | 'softDeadline' | 'commit'>,
): Promise<GitEnding> {
  const env = {...userEnvironment(repository), GIT_INDEX_FILE: indexFile}
  const executable = findProgram('git', env)
  if (executable === undefined) throw missingProgram('git')
  softDeadline.throwIfAborted()

  const argv = [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args]
  const git = startDetached(executable, argv, {cwd: repository.layout.top, env, stdio: ['pipe', 'pipe', 'pipe']})
  const {pid} = git
  if (pid === undefined) throw (await git).cause
  const stopWatching = startWatchdog('kill -s INT -- "-$1"', [String(pid)], {})
  const printed: Ends = {head: '', tail: '', length: 0}
  for (const stream of [git.stdout, git.stderr])
    stream.setEncoding('utf8').on('data', (text) => appendToEnds(printed, text))
  git.stdin.on('error', () => {}).end(input)

  let isStopped = false
  const stop = (): void => {
    isStopped = true
    if (!signal.aborted) commit()
    interruptGroup(pid)
    settle('stopped')
  }
  softDeadline.addEventListener('abort', stop)
  const status = await new Promise((resolve) => git.once('exit', resolve))
  softDeadline.removeEventListener('abort', stop)
  stopWatching()
  const how = isStopped ? 'stopped' : status === 0 ? 'succeeded' : 'failed'
  if (!isStopped) settle(how)
  commit()

  // What a hook has left running in the background keeps the pipes open.
  await Promise.race([git, sleep(LAST_OUTPUT_MS)])
  for (const stream of [git.stdout, git.stderr]) stream.destroy()
  const output = stripVTControlCharacters(headAndTail(printed, MAX_OUTPUT_LENGTH)).trim()
  return {how, output: containsPrivateKey(output) ? '[It is withheld, as it holds a private key.]' : output}
}

function appendToEnds(printed: Ends, text: string): void {
  if (printed.head.length < MAX_OUTPUT_LENGTH) printed.head += text
  printed.tail = (printed.tail + text).slice(-MAX_OUTPUT_LENGTH)
  printed.length += text.length
}

/** As Ctrl-C does, upon which git removes its locks, and a hook puts back what it has stashed. */
function interruptGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGINT')
  } catch {
    return
  }
  const end = Date.now() + GRACE_MS
  // A process that has ended holds no memory, though it is not reaped while this blocks.
  while (Date.now() < end && groupMemoryOf(leader) !== 0) sleepSync(20)
  kill(-leader)
}
