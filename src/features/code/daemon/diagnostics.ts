// "No diagnostics" must mean that a file was checked, in its present text and after the last change of any other.
import {join} from 'node:path'
import {type Diagnostic, DiagnosticSeverity, type DocumentDiagnosticReport} from 'vscode-languageserver-protocol/node'
import {ToolError} from '../../../base/errors.ts'
import {clip} from '../../../base/wording.ts'
import type {Compiler} from '../languages/spec.ts'
import type {CheckedFiles, IntroducedProblems, Problem, Rewrite} from '../protocol/findings.ts'
import {compileProject, doubtCompilerReport, findUnsavedFiles} from './compiler.ts'
import {concealClosedFiles} from './conceal.ts'
import {findClosedFiles} from './reach.ts'
import type {LanguageServer} from './server.ts'
import type {Session} from './session.ts'
import {Source} from './source.ts'

/** How many of the files that a change may have broken are checked. */
const MAX_RECHECKED = 40

const MAX_MESSAGE = 1000

const WITHHELD_MESSAGE = '(withheld)'

const lastChecks = new WeakMap<Source, {server: LanguageServer; changeCount: number; diagnostics: Diagnostic[]}>()
const serversWithChecker = new WeakSet<LanguageServer>()

/** Adds to `progress` as it goes, so that a deadline leaves what was found. */
export async function checkFiles(session: Session, sources: Source[], progress: CheckedFiles): Promise<void> {
  const {compiler} = session.server.connection.launch
  if (compiler) await checkWithCompiler(session, compiler, sources, progress)
  else await checkWithServer(session, sources, progress)
}

/** Only the compiler's word makes a file checked. Where that is missing or stale, the server adds what it finds. */
async function checkWithCompiler(
  session: Session,
  compiler: Compiler,
  sources: Source[],
  progress: CheckedFiles,
): Promise<void> {
  await session.whenReady()
  const report = await compileProject(session, compiler)
  const unsaved = await findUnsavedFiles(session)
  const asked = sources.map(({path}) => path)
  doubtCompilerReport(session, compiler, report, {asked, unsaved})
  const mayQuote =
    report.problems.some(({path}) => asked.includes(path)) && (await findClosedFiles(session, asked)).length > 0
  if (mayQuote) session.call.withheld.add('words')

  const unsettled: Source[] = []
  for (const source of sources) {
    const isSaved = !unsaved.includes(source.path)
    const found = report.problems.filter(({path}) => isSaved && path === source.path)
    // A file is compiled once for each target that has it.
    for (const {line, column, severity, message, code} of new Map(
      found.map((each) => [JSON.stringify(each), each]),
    ).values()) {
      const place = source.placeAt(source.offsetAt(line, column))
      progress.problems.push({
        ...place,
        severity,
        message: mayQuote ? WITHHELD_MESSAGE : clip(message, MAX_MESSAGE),
        code,
      })
    }
    const isChecked = isSaved && (report.compiled.has(source.path) || found.some(({severity}) => severity === 'error'))
    if (isChecked) progress.checked.push(source.path)
    if (!isChecked || unsaved.length > 0) unsettled.push(source)
  }
  if (unsettled.length === 0) return

  session.doubtIfFaulty()
  const byServer: CheckedFiles = {problems: [], checked: []}
  await checkWithServer(session, unsettled, byServer)
  const keyOf = ({path, line, code}: Problem): string => `${path}:${line}:${code}`
  const known = new Set(progress.problems.map(keyOf))
  progress.problems.push(...byServer.problems.filter((problem) => !known.has(keyOf(problem))))
}

async function checkWithServer(session: Session, sources: Source[], progress: CheckedFiles): Promise<void> {
  const {server, spec} = session
  await session.show(sources.slice(0, 1))
  await session.whenReady()
  await refuseIfNoChecker(session)
  let concealment: Promise<boolean> | undefined
  const conceal = (): Promise<boolean> => {
    concealment ??= concealClosedFiles(
      session,
      sources.map(({path}) => path),
    )
    return concealment
  }
  // A server that takes no masks is spared the search, until it has a message that could quote another file.
  if (!spec.readsOthersFromDisk) await conceal()
  const mayQuote = ({source = ''}: Diagnostic): boolean => !spec.singleFileCheckers?.includes(source)
  await session.inBatches(sources, async (source) => {
    const last = lastChecks.get(source)
    const isCurrent = last?.server === server && last.changeCount === server.changeCount
    const diagnostics = isCurrent ? last.diagnostics : await diagnosticsOf(session, source)
    lastChecks.set(source, {server, changeCount: server.changeCount, diagnostics})
    const isSafe = !diagnostics.some(mayQuote) || (await conceal())
    if (!isSafe) session.call.withheld.add('words')
    const sayable = diagnostics.map((each) => (isSafe || !mayQuote(each) ? each : {...each, message: WITHHELD_MESSAGE}))
    progress.problems.push(...problemsOf(session, source, sayable))
    if (!server.unfollowedFiles.has(source.path)) progress.checked.push(source.path)
  })
}

function problemsOf(session: Session, source: Source, diagnostics: Diagnostic[]): Problem[] {
  return diagnostics
    .filter(({severity = DiagnosticSeverity.Error}) => severity <= DiagnosticSeverity.Warning)
    .map(({range, severity, message, code}) => ({
      ...source.placeAt(session.spanOf(source, range).start),
      severity: severity === DiagnosticSeverity.Warning ? 'warning' : 'error',
      message: clip(typeof message === 'string' ? message : message.value, MAX_MESSAGE),
      code: code === undefined ? null : String(code),
    }))
}

async function diagnosticsOf(session: Session, source: Source): Promise<Diagnostic[]> {
  const {pullDiagnostics} = session.spec
  if (!pullDiagnostics && !session.capabilities.diagnosticProvider) {
    const document = await session.waitForPushedDiagnostics(source)
    // A first push may have only the quick checks. The others come before the server's work ends.
    await session.whenReady()
    return document.pushed ?? []
  }
  await session.show([source])
  if (pullDiagnostics) return pullDiagnostics(session.request, source.uri)
  const report = await session.request<DocumentDiagnosticReport>('textDocument/diagnostic', {
    textDocument: {uri: source.uri},
  })
  return 'items' in report ? report.items : []
}

async function refuseIfNoChecker(session: Session): Promise<void> {
  const {server, spec} = session
  if (spec.brokenSample === undefined || serversWithChecker.has(server)) return
  const sample = new Source(
    join(server.project.root, `gtools_sample${Object.keys(spec.extensions)[0]}`),
    spec.brokenSample,
  )
  const document = await session.waitForPushedDiagnostics(sample)
  server.close(document)
  if (!document.pushed?.length)
    throw new ToolError(
      'missing_dependency',
      `${spec.name} has no checker, so it would find no fault`,
      `Ask the user to install one: ${spec.install}`,
    )
  serversWithChecker.add(server)
}

/** Checks a change before it is made. A problem that differs only in the renamed name is not new. */
export async function findIntroducedProblems(
  session: Session,
  rewrites: Rewrite[],
  dependents: string[],
  rename?: {oldName: string; newName: string},
): Promise<IntroducedProblems> {
  const affected = [...new Set([...rewrites.map(({path}) => path), ...dependents])].filter(
    (path) => !session.call.closed.has(path),
  )
  const paths = affected.slice(0, MAX_RECHECKED)
  const check = async (): Promise<CheckedFiles> => {
    const progress: CheckedFiles = {problems: [], checked: []}
    await checkWithServer(session, await session.sourcesOf(paths), progress)
    return progress
  }
  const identityOf = ({path, message}: Problem): string =>
    `${path} ${rename ? message.replaceAll(rename.newName, rename.oldName) : message}`
  try {
    const formerProblems = (await check()).problems.map(identityOf)
    const texts = [
      ...session.unsaved.map(({path, text}) => [path, text]),
      ...rewrites.map(({path, after}) => [path, after]),
    ]
    await session.synchronize(Object.fromEntries(texts))
    const problems: Problem[] = []
    const after = await check()
    for (const problem of after.problems) {
      // Each former problem accounts for just one of the present ones.
      const index = formerProblems.indexOf(identityOf(problem))
      if (index === -1) problems.push(problem)
      else formerProblems.splice(index, 1)
    }
    const {compiler} = session.server.connection.launch
    if (!compiler) return {problems, checked: after.checked.length, affected: affected.length}
    const obstacle = `${session.spec.name} finds only some errors, and ${compiler.name} reads only saved files`
    return {problems, checked: 0, affected: affected.length, obstacle}
  } catch (error) {
    // The change is sound without this, and the caller is told that nothing was compared.
    if (error instanceof ToolError) return {problems: [], checked: 0, affected: affected.length}
    throw error
  }
}
