// A batch Emacs with nothing loaded but lisp/gtools-compile.el. The project's code runs in it and can print anything, so
// its reports are bounded, and held to their types.
import {join} from 'node:path'
import type {Environment} from '../../base/folders.ts'
import {INSTALLATION_FOLDER} from '../../base/installation.ts'
import {toJson} from '../../base/json.ts'
import {realPath} from '../../base/paths.ts'
import {newFamily} from '../../base/process/family.ts'
import {findProgram} from '../../base/process/programs.ts'
import {decodeUtf8, splitRecords} from '../../base/process/records.ts'
import {runProgram} from '../../base/process/run.ts'
import {chooseVariables} from '../shell/sandbox/toolchain/variables.ts'

export interface IsolatedEmacs {
  executable: string
  /** The arguments of bubblewrap. Without them, Emacs has all of the user's rights. */
  sandbox: string[] | undefined
  env: Environment
  home: string
}

export interface CompileRequest {
  file: string
  loadPath: string[]
  /** What is read in the place of these files, among which is `file`. */
  texts: Map<string, string>
}

export interface CompilerMessage {
  line: number
  column: number
  severity: 'error' | 'warning'
  message: string
  /** The first three are the reader's. `unclosed` stands at the start of its form, and `unopened` at its bracket. */
  cause: 'unclosed' | 'unopened' | 'unreadable' | 'missing-library' | null
}

/** An error may stop the compiler before the end of the file. */
export interface CompilerEnd {
  isComplete: boolean
  /** Emacs's major version. */
  version: number
}

interface EmacsReport {
  problem?: CompilerMessage
  end?: CompilerEnd
  loadPath?: string[]
}

const REPORT_START = /^\{"(problem|end|loadPath)":/

const toBase64 = (text: string): string => Buffer.from(text).toString('base64')

/** The `load-path` with the user's packages and the site's. None of their code runs for that. */
export async function listInstalledLisp(
  emacs: IsolatedEmacs,
  packageFolders: string[],
  signal: AbortSignal,
): Promise<string[]> {
  let loadPath: string[] = []
  // Unlike -Q, this leaves the site's folders on the load-path.
  for await (const report of runEntry(
    emacs,
    '--no-site-file',
    'gtools--compile-list-packages',
    {packageFolders},
    signal,
  ))
    loadPath = report.loadPath ?? loadPath
  return loadPath
}

/** Each problem as it is found, and then the end, unless Emacs is stopped before that. */
export async function* runCompiler(
  emacs: IsolatedEmacs,
  {file, loadPath, texts}: CompileRequest,
  signal: AbortSignal,
): AsyncGenerator<CompilerMessage | CompilerEnd> {
  const request = {file, loadPath, texts: [...texts].map(([file, text]) => ({file, base64: toBase64(text)}))}
  for await (const {problem, end} of runEntry(emacs, '-Q', 'gtools--compile-check-file', request, signal)) {
    if (problem && isWellFormed(problem)) yield problem
    else if (end) yield {isComplete: end.isComplete === true, version: Number(end.version)}
  }
}

const isWellFormed = ({line, column, severity, message}: CompilerMessage): boolean =>
  Number.isInteger(line) &&
  Number.isInteger(column) &&
  ['error', 'warning'].includes(severity) &&
  typeof message === 'string'

async function* runEntry(
  {executable, sandbox, env, home}: IsolatedEmacs,
  startUp: string,
  entry: string,
  request: object,
  signal: AbortSignal,
): AsyncGenerator<EmacsReport> {
  const script = realPath(join(INSTALLATION_FOLDER, 'lisp/gtools-compile.el'))
  const args = [startUp, '--batch', '-l', script, '-f', entry]
  // The sandbox ends with all that is in it. Outside of it, what a macro has started must be found again.
  const family = sandbox ? undefined : newFamily(env)
  const launch = sandbox
    ? // The environment of its first process could be read in the sandbox.
      {executable: findProgram('bubblewrap', env), args: [...sandbox, '--', executable, ...args], env: {}}
    : {executable, args, env: {...chooseVariables(env, {home}), ...family?.mark}}
  const input = `${toBase64(toJson(request))}\n`
  try {
    const output = runProgram({program: 'emacs', ...launch, cwd: '/', input, isWatched: true, signal})
    for await (const lines of splitRecords(decodeUtf8(output), '\n')) yield* lines.flatMap(parseReport)
  } finally {
    family?.kill()
    family?.stopWatching()
  }
}

function parseReport(line: string): EmacsReport[] {
  try {
    return REPORT_START.test(line) ? [JSON.parse(line)] : []
  } catch {
    return []
  }
}
