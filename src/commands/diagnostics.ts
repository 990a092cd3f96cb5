import {offset} from '../base/arguments/parameters.ts'
import {type ErrorCode, ToolError} from '../base/errors.ts'
import {byPath} from '../base/paging/first-sorted.ts'
import {pageable, pageOf} from '../base/paging/page.ts'
import {type AdmittedPath, entryAt} from '../base/paths.ts'
import {count, inline} from '../base/wording.ts'
import type {CompiledFile} from '../features/byte-compile/compile.ts'
import {callServers, warnOfGaps} from '../features/code/client.ts'
import {codeTool, fileOrFolder} from '../features/code/parameters.ts'
import type {CheckedFiles} from '../features/code/protocol/findings.ts'
import {type FindingGaps, QUESTIONS} from '../features/code/protocol/operations.ts'
import {confineResults, problemLine} from '../features/code/views.ts'
import {checkOpenFiles, type OpenFileCheck} from '../features/editor/open-files.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import {languageOf} from '../services/syntax/model/languages.ts'

const PAGE_SIZE = 100
const FILES_LISTED = 200
const FILES_NAMED = 5

export default defineTool({
  ...codeTool,
  name: 'diagnostics',
  description: 'Check source files for errors and warnings. Call it after an edit.',
  effect: 'read',
  parameters: {path: fileOrFolder, offset: offset()},
  examples: [{title: 'Check a folder', argv: ['src']}],

  async run({path, offset}, context) {
    const {fromServers, compiled, openFiles, serverGaps, hasGaps} = await askAllCheckers(path, context)
    const showFiles = (files: {path: string}[]): string[] => confineResults(files, context).map(({path}) => path)
    const showPaths = (paths: string[]): string[] => showFiles(paths.map((path) => ({path})))
    const byServer = showPaths(fromServers.checked)
    const byCompiler = showFiles(compiled.filter(({gap}) => gap === undefined))
    const byEmacs = openFiles.filter(isChecked).map(({path}) => path)
    const checked = [...byServer, ...byCompiler, ...byEmacs].sort()
    const checkedSet = new Set(checked)
    const unchecked = [...new Set([...showPaths(fromServers.unchecked), ...openFiles.map(({path}) => path)])]
      .filter((file) => !checkedSet.has(file))
      .sort()
    const partly = showFiles(compiled.filter(isPartlyCompiled))
    if (checked.length + partly.length + fromServers.problems.length === 0) refuseEmptyCheck(serverGaps, compiled)
    await warnOfGaps(serverGaps, context)
    const untouched = unchecked.filter((file) => !partly.includes(file))
    if (untouched.length > 0) context.warn(`${count(untouched.length, 'file')} not checked: ${nameSome(untouched)}`)

    const problems = [
      ...confineResults([...fromServers.problems, ...compiled.flatMap(({problems}) => problems)], context),
      ...openFiles.flatMap(({problems}) => problems),
    ].sort((a, b) => a.severity.localeCompare(b.severity) || byPath(a, b) || a.line - b.line || a.column - b.column)
    const errors = problems.filter(({severity}) => severity === 'error').length
    const verdict =
      problems.length === 0
        ? 'no diagnostics'
        : `${count(errors, 'error')} and ${count(problems.length - errors, 'warning')}`
    const scope = [
      ...(checked.length > 0 || partly.length === 0 ? [describeFiles(checked, 'checked file')] : []),
      ...(partly.length > 0 ? [describeFiles(partly, 'partly checked file')] : []),
    ].join(' and ')
    const checkers = openFiles.filter(isChecked).flatMap((file) => file.checkers)
    const byWhom = describeCheckers(checkers, byServer, [...byCompiler, ...partly])
    return pageable(pageOf(problems, offset, PAGE_SIZE), (page) => ({
      summary: `${verdict} in ${scope}${byWhom}`,
      data: {
        diagnostics: page.items,
        total: problems.length,
        checked: checked.slice(0, FILES_LISTED),
        checked_total: checked.length,
        unchecked: unchecked.slice(0, FILES_LISTED),
        unchecked_total: unchecked.length,
        ...(openFiles.length > 0 && {from_emacs: openFiles.map(({path, checkers}) => ({path, checkers}))}),
      },
      content: page.items.map(problemLine).join(''),
      truncated:
        hasGaps ||
        serverGaps.doubts.length > 0 ||
        unchecked.length > 0 ||
        checkers.some(({state}) => state !== 'finished'),
    }))
  },
})

type ServerFindings = CheckedFiles & {unchecked: string[]}

interface Findings {
  fromServers: ServerFindings
  compiled: CompiledFile[]
  openFiles: OpenFileCheck[]
  serverGaps: FindingGaps
  /** Files were left out that no list names. */
  hasGaps: boolean
}

const NO_FINDINGS = {result: {problems: [], checked: [], unchecked: []}, doubts: [], locked: []}

/** A folder with no file that a server knows is `not_found`. */
const ABSENCES: ErrorCode[] = ['missing_dependency', 'not_found']

/** Where the servers and the compiler both have files, these of the one do not void the answer of the other. */
const FAILURES: ErrorCode[] = [...ABSENCES, 'failed', 'not_ready', 'too_large']

/** The servers and the compiler work side by side. Emacs's checkers get the files that neither has checked. */
async function askAllCheckers(path: AdmittedPath, context: Context): Promise<Findings> {
  const isFolder = entryAt(path.real)?.isDirectory() === true
  const mayBeLisp = isFolder || languageOf(path.real) === 'lisp'
  const compiler = mayBeLisp ? await import('../features/byte-compile/plan.ts') : undefined
  const lispFiles = (await compiler?.findFilesToCompile(path, context)) ?? []
  const hasLisp = lispFiles.length > 0
  const failures: ToolError[] = []
  const noteFailure = (error: unknown): undefined => {
    if (!(error instanceof ToolError) || !(hasLisp ? FAILURES : ABSENCES).includes(error.code)) throw error
    failures.push(error)
  }
  const plan = hasLisp ? await compiler?.planCompilation(path, lispFiles, context).catch(noteFailure) : undefined
  const needsServers = isFolder || !hasLisp
  const compile = async (): Promise<CompiledFile[]> =>
    plan ? (await import('../features/byte-compile/compile.ts')).compileFiles(plan, context) : []
  const [answer, compiled] = await Promise.all([
    needsServers ? callServers(QUESTIONS.diagnostics, path, null, context).catch(noteFailure) : undefined,
    compile(),
  ])
  const {result, doubts, locked} = answer ?? NO_FINDINGS

  const reached = compiled.filter((file) => file.gap === undefined || isPartlyCompiled(file))
  const covered = [...result.checked, ...reached.map(({path}) => path)]
  const isCovered = covered.includes(path.real) || context.softDeadline.aborted
  const openFiles = isCovered ? [] : await checkOpenFiles(path.real, covered, context)
  const findings = {
    fromServers: {...result, unchecked: [...result.unchecked, ...lispFiles]},
    compiled,
    openFiles,
    serverGaps: {doubts, locked},
  }

  const [failure] = failures
  if (failure && !plan && !answer) {
    if (!openFiles.some(isChecked)) throw failure
    if (isFolder) context.warn(`${failure.message}, so only files that are open in Emacs were checked.`)
    return {...findings, hasGaps: false}
  }
  const gaps = failures.filter(({code}) => code !== 'not_found')
  for (const {message, hint} of gaps) context.warn(`Some files were not checked. ${message}. ${hint}`)
  return {...findings, hasGaps: gaps.length > 0}
}

/** "No diagnostics" is no answer where nothing was checked. */
function refuseEmptyCheck({doubts}: FindingGaps, [first]: CompiledFile[]): void {
  const hint = 'Mend that, or try again shortly if time ran out: the server goes on working.'
  if (doubts.length > 0) throw new ToolError('not_ready', `No file was checked: ${doubts.join('; ')}`, hint)
  if (first?.gap) throw new ToolError(first.gap.code, `No file was checked: ${first.gap.reason}`, first.gap.hint)
}

const isPartlyCompiled = ({gap, problems}: CompiledFile): boolean => gap !== undefined && problems.length > 0

const isChecked = ({checkers}: OpenFileCheck): boolean => checkers.some(({state}) => state !== 'unchecked')

const nameSome = (files: string[]): string =>
  `${files.slice(0, FILES_NAMED).map(inline).join(', ')}${files.length > FILES_NAMED ? ', …' : ''}`

const describeFiles = (files: string[], noun: string): string =>
  count(files.length, noun) + (files.length > 0 && files.length <= FILES_NAMED ? ` (${nameSome(files)})` : '')

/** Nothing where all comes from language servers, as it usually does. */
function describeCheckers(checkers: OpenFileCheck['checkers'], byServer: string[], byCompiler: string[]): string {
  const names = new Set(checkers.map(({name, state}) => (state === 'finished' ? name : `${name} (${state})`)))
  const others = [
    ...(byCompiler.length > 0 ? ['the byte compiler'] : []),
    ...(names.size > 0 ? [`${[...names].join(' and ')} in Emacs`] : []),
  ]
  return others.length === 0
    ? ''
    : `, from ${byServer.length > 0 ? 'language servers and ' : ''}${others.join(' and ')}`
}
