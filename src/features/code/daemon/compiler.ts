// The run of a compiler beside a server whose own diagnostics are partial. It reads the disk, and so sees neither
// unsaved text nor masks.
import {inline, listSome} from '../../../base/wording.ts'
import {handlesFile} from '../languages/projects.ts'
import type {Compiler, CompilerReport, RunCommand} from '../languages/spec.ts'
import {waitInTime} from './call.ts'
import type {DiskFile} from './disk-file.ts'
import type {LanguageServer} from './server.ts'
import {startServerProcess} from './server-process.ts'
import type {Session} from './session.ts'

/** A run goes on past the deadline of its call. The next call takes it over, unless a file has changed. */
const unclaimedRuns = new WeakMap<LanguageServer, {files: Map<string, DiskFile>; report: Promise<CompilerReport>}>()

export async function compileProject({server, inventory, call}: Session, compiler: Compiler): Promise<CompilerReport> {
  let run = unclaimedRuns.get(server)
  if (run?.files !== inventory.files) {
    const report = Promise.allSettled([run?.report]).then(() => compiler.check(commandRunnerFor(server)))
    run = {files: inventory.files, report}
    unclaimedRuns.set(server, run)
  }
  await waitInTime(call, Promise.allSettled([run.report]))
  unclaimedRuns.delete(server)
  server.connection.ended.throwIfAborted()
  return run.report
}

/** Each command has the server's folder and environment, and ends with the server. */
const commandRunnerFor =
  ({connection, project}: LanguageServer): RunCommand =>
  async (command, env) => {
    connection.ended.throwIfAborted()
    const child = startServerProcess(command, project.root, {...connection.env, ...env})
    let stdout = ''
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout += text
    })
    connection.ended.addEventListener('abort', child.kill)
    await child.ended
    connection.ended.removeEventListener('abort', child.kill)
    return {stdout, stderr: child.stderr()}
  }

/** The files that the compiler may read, and whose text in this session is not that on the disk. */
export async function findUnsavedFiles({unsaved, spec, server, inventory}: Session): Promise<string[]> {
  const paths: string[] = []
  for (const {path, text} of unsaved) {
    const isRead = handlesFile(spec, path) || server.isConfigFile(path)
    if (isRead && (await inventory.sourceOf(path))?.text !== text) paths.push(path)
  }
  return paths
}

/** Says why the report does not settle all of the files that were asked about. */
export function doubtCompilerReport(
  {call}: Session,
  {name}: Compiler,
  {problems, compiled, failure}: CompilerReport,
  {asked, unsaved}: {asked: string[]; unsaved: string[]},
): void {
  const nameFiles = (paths: string[]): string =>
    listSome([...new Set(paths.map((path) => (call.closed.has(path) ? 'a closed file' : inline(call.showPath(path)))))])
  const broken = problems.filter(({severity}) => severity === 'error').map(({path}) => path)
  const leftOut = asked.filter((path) => !compiled.has(path) && !unsaved.includes(path))
  if (unsaved.length > 0) call.doubts.add(`${name} cannot see the unsaved changes of ${nameFiles(unsaved)}`)
  if (failure === undefined) {
    if (leftOut.length > 0)
      call.doubts.add(`${name} does not reach ${nameFiles(leftOut)}: no target of this build has that as a module`)
  } else if (broken.length > 0)
    call.doubts.add(`${name} stopped at the errors in ${nameFiles(broken)}, and may find more once those are mended`)
  else call.doubts.add(`${name} failed (${failure})`)
}
