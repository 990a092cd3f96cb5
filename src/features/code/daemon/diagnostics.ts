// "No diagnostics" must mean that a file was checked, in its present text and after the last change of any other.
import {join} from 'node:path'
import type {Diagnostic, DocumentDiagnosticReport} from 'vscode-languageserver-protocol'
import {ToolError} from '../../../base/errors.ts'
import {clip} from '../../../base/wording.ts'
import type {Problem, Rewrite} from '../languages/messages.ts'
import type {Server} from './server.ts'
import type {Session} from './session.ts'
import {Source} from './source.ts'

/** Of the files that a change may have broken. */
const MAX_RECHECKED = 40

export interface Checked {
  problems: Problem[]
  checked: string[]
}

const known = new WeakMap<Source, {server: Server; era: number; problems: Problem[]}>()
const hasChecker = new WeakSet<Server>()

/** Adds to `result` as it goes, so that a deadline leaves what was found. */
export async function check(
  session: Session,
  sources: Source[],
  result: Checked = {problems: [], checked: []},
): Promise<Checked> {
  const {server} = session
  await session.show(sources.slice(0, 1))
  await session.whenReady()
  await refuseIfNoChecker(session)
  await session.inBatches(sources, async (source) => {
    const cached = known.get(source)
    const problems =
      cached?.server === server && cached.era === server.era ? cached.problems : await problemsIn(session, source)
    known.set(source, {server, era: server.era, problems})
    result.problems.push(...problems)
    if (!server.blind.has(source.path)) result.checked.push(source.path)
  })
  return result
}

async function problemsIn(session: Session, source: Source): Promise<Problem[]> {
  return (await diagnosticsOf(session, source))
    .filter(({severity = 1}) => severity <= 2)
    .map(({range, severity, message, code}) => ({
      ...source.placeAt(session.spanOf(source, range).start),
      severity: severity === 2 ? 'warning' : 'error',
      message: clip(typeof message === 'string' ? message : message.value, 1000),
      code: code === undefined ? null : String(code),
    }))
}

async function diagnosticsOf(session: Session, source: Source): Promise<Diagnostic[]> {
  const {pullDiagnostics} = session.spec
  if (!pullDiagnostics && !session.capabilities.diagnosticProvider) {
    const document = await session.pushedFor(source)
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
  if (spec.brokenSample === undefined || hasChecker.has(server)) return
  const sample = new Source(
    join(server.project.root, `gtools_sample${Object.keys(spec.extensions)[0]}`),
    spec.brokenSample,
  )
  const document = await session.pushedFor(sample)
  server.close(document)
  if (!document.pushed?.length)
    throw new ToolError(
      'missing_dependency',
      `${spec.name} has no checker, so it would find no fault`,
      `Ask the user to install one: ${spec.install}`,
    )
  hasChecker.add(server)
}

export interface Introduced {
  problems: Problem[]
  /** How many files were compared, of how many that the change may affect. */
  checked: number
  affected: number
}

/** Checks a change before it is made. A problem that only has `newName` where it had `oldName` is not new. */
export async function introducedBy(
  session: Session,
  rewrites: Rewrite[],
  dependents: string[],
  [oldName, newName] = ['', ''],
): Promise<Introduced> {
  const affected = [...new Set([...rewrites.map(({path}) => path), ...dependents])]
  const paths = affected.slice(0, MAX_RECHECKED)
  const problemsNow = async (): Promise<Problem[]> => {
    const sources = await Promise.all(paths.map((path) => session.sourceOf(path)))
    return (
      await check(
        session,
        sources.filter((source) => source !== null),
      )
    ).problems
  }
  const identity = ({path, message}: Problem): string =>
    `${path} ${newName ? message.replaceAll(newName, oldName) : message}`
  try {
    const former = (await problemsNow()).map(identity)
    const texts = [
      ...session.unsaved.map(({path, text}) => [path, text]),
      ...rewrites.map(({path, after}) => [path, after]),
    ]
    await session.synchronize(Object.fromEntries(texts))
    const problems = (await problemsNow()).filter((problem) => {
      const index = former.indexOf(identity(problem))
      return index === -1 || former.splice(index, 1).length === 0
    })
    return {problems, checked: paths.length, affected: affected.length}
  } catch (error) {
    // The change is sound without this, and the caller is told that nothing was compared.
    if (error instanceof ToolError) return {problems: [], checked: 0, affected: affected.length}
    throw error
  }
}
