// "No diagnostics" must mean that a file was checked, in its present text and after the last change of any other.
import {join} from 'node:path'
import {type Diagnostic, DiagnosticSeverity, type DocumentDiagnosticReport} from 'vscode-languageserver-protocol/node'
import {ToolError} from '../../../base/errors.ts'
import {clip} from '../../../base/wording.ts'
import type {Compiler} from '../languages/spec.ts'
import type {CheckedFiles, Problem} from '../protocol/findings.ts'
import {compileProject, doubtCompilerReport, findUnsavedFiles} from './compiler.ts'
import {concealClosedFiles} from './conceal.ts'
import {findClosedFiles} from './reach.ts'
import type {LanguageServer} from './server.ts'
import type {Session} from './session.ts'
import {Source} from './source.ts'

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
    const distinct = new Map(found.map((each) => [JSON.stringify(each), each]))
    for (const {line, column, severity, message, code} of distinct.values()) {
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

export async function checkWithServer(session: Session, sources: Source[], progress: CheckedFiles): Promise<void> {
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
