import {offset} from '../base/arguments/parameters.ts'
import {isToolError, ToolError} from '../base/errors.ts'
import {byPath} from '../base/paging/first-sorted.ts'
import {pageable, pageOf} from '../base/paging/page.ts'
import type {NamedPath} from '../base/paths.ts'
import {count, inline} from '../base/wording.ts'
import {queryServers} from '../features/code/client.ts'
import {codeTool, fileOrFolder} from '../features/code/parameters.ts'
import type {CheckedFiles} from '../features/code/protocol/findings.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {confineResults, problemLine} from '../features/code/views.ts'
import {checkOpenFiles, type OpenFileCheck} from '../features/editor/open-files.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'

const PAGE_SIZE = 100
const FILES_LISTED = 200
const FILES_NAMED = 5

export default defineTool({
  ...codeTool,
  name: 'diagnostics',
  description:
    "Check source files for errors and warnings, with their language server, else Emacs's checker. It says which " +
    'files were checked.',
  effect: 'read',
  parameters: {path: fileOrFolder, offset: offset()},
  examples: [{title: 'Check a folder', argv: ['src']}],

  async run({path, offset}, context) {
    const {result, isComplete, openFiles} = await askServersThenEmacs(path, context)
    const showFiles = (files: string[]): string[] =>
      confineResults(
        files.map((file) => ({path: file})),
        context,
      ).map(({path}) => path)
    const byServer = showFiles(result.checked)
    const byEmacs = openFiles.filter(isChecked).map(({path}) => path)
    const checked = [...byServer, ...byEmacs].sort()
    const unchecked = [...new Set([...showFiles(result.unchecked), ...openFiles.map(({path}) => path)])]
      .filter((file) => !byEmacs.includes(file))
      .sort()
    if (checked.length === 0 && !isComplete)
      throw new ToolError(
        'not_ready',
        'No file was checked in time',
        'The server goes on working, so try again shortly.',
      )
    if (unchecked.length > 0) context.warn(`${count(unchecked.length, 'file')} not checked: ${nameSome(unchecked)}`)

    const problems = [...confineResults(result.problems, context), ...openFiles.flatMap(({problems}) => problems)].sort(
      (a, b) => a.severity.localeCompare(b.severity) || byPath(a, b) || a.line - b.line || a.column - b.column,
    )
    const errors = problems.filter(({severity}) => severity === 'error').length
    const verdict =
      problems.length === 0
        ? 'no diagnostics'
        : `${count(errors, 'error')} and ${count(problems.length - errors, 'warning')}`
    const names = checked.length > 0 && checked.length <= FILES_NAMED ? ` (${nameSome(checked)})` : ''
    const checkers = openFiles.filter(isChecked).flatMap((file) => file.checkers)
    return pageable(pageOf(problems, offset, PAGE_SIZE), (page) => ({
      summary: `${verdict} in ${count(checked.length, 'checked file')}${names}${describeSources(checkers, byServer)}`,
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
      truncated: unchecked.length > 0 || checkers.some(({state}) => state !== 'finished'),
    }))
  },
})

interface Findings {
  result: CheckedFiles & {unchecked: string[]}
  isComplete: boolean
  openFiles: OpenFileCheck[]
}

async function askServersThenEmacs(path: NamedPath, context: Context): Promise<Findings> {
  let fromServers: Omit<Findings, 'openFiles'>
  try {
    fromServers = await queryServers(QUESTIONS.diagnostics, path, null, context)
  } catch (error) {
    // A folder with no file that a server knows is not_found.
    if (!isToolError(error, 'missing_dependency') && !isToolError(error, 'not_found')) throw error
    const openFiles = await checkOpenFiles(path.real, [], context)
    if (!openFiles.some(isChecked)) throw error
    const isFolder = openFiles.some((file) => file.path !== path.shown)
    if (isFolder) context.warn(`${error.message}, so only files that are open in Emacs were checked.`)
    return {result: {problems: [], checked: [], unchecked: []}, isComplete: true, openFiles}
  }
  const {checked} = fromServers.result
  const isCovered = checked.includes(path.real) || context.softDeadline.aborted
  return {...fromServers, openFiles: isCovered ? [] : await checkOpenFiles(path.real, checked, context)}
}

const isChecked = ({checkers}: OpenFileCheck): boolean => checkers.some(({state}) => state !== 'unchecked')

const nameSome = (files: string[]): string =>
  `${files.slice(0, FILES_NAMED).map(inline).join(', ')}${files.length > FILES_NAMED ? ', …' : ''}`

/** Nothing where all comes from language servers, as it usually does. */
function describeSources(checkers: OpenFileCheck['checkers'], byServer: string[]): string {
  if (checkers.length === 0) return ''
  const names = new Set(checkers.map(({name, state}) => (state === 'finished' ? name : `${name} (${state})`)))
  return `, from ${byServer.length > 0 ? 'language servers and ' : ''}${[...names].join(' and ')} in Emacs`
}
