import {offset} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {byPath} from '../base/paging/first-sorted.ts'
import {pageable, pageOf} from '../base/paging/page.ts'
import {count, inline} from '../base/wording.ts'
import {queryServers} from '../features/code/client.ts'
import {codeTool, fileOrFolder} from '../features/code/parameters.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {confineResults, problemLine} from '../features/code/views.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

const PAGE_SIZE = 100
const FILES_LISTED = 200
const FILES_NAMED = 5

export default defineTool({
  ...codeTool,
  name: 'diagnostics',
  description:
    'Check source files for errors and warnings, with their language server. It says which files were checked.',
  effect: 'read',
  parameters: {path: fileOrFolder, offset: offset()},
  examples: [{title: 'Check a folder', argv: ['src']}],

  async run({path, offset}, context) {
    const {result, isComplete} = await queryServers(QUESTIONS.diagnostics, path, null, context)
    const showFiles = (files: string[]): string[] =>
      confineResults(
        files.map((file) => ({path: file})),
        context,
      )
        .map(({path}) => path)
        .sort()
    const checked = showFiles(result.checked)
    const unchecked = showFiles(result.unchecked)
    if (checked.length === 0 && !isComplete)
      throw new ToolError(
        'not_ready',
        'No file was checked in time',
        'The server goes on working, so try again shortly.',
      )
    const nameSome = (files: string[]): string =>
      `${files.slice(0, FILES_NAMED).map(inline).join(', ')}${files.length > FILES_NAMED ? ', …' : ''}`
    if (unchecked.length > 0) context.warn(`${count(unchecked.length, 'file')} not checked: ${nameSome(unchecked)}`)

    const problems = confineResults(result.problems, context).sort(
      (a, b) => a.severity.localeCompare(b.severity) || byPath(a, b) || a.line - b.line || a.column - b.column,
    )
    const errors = problems.filter(({severity}) => severity === 'error').length
    const verdict =
      problems.length === 0
        ? 'no diagnostics'
        : `${count(errors, 'error')} and ${count(problems.length - errors, 'warning')}`
    return pageable(pageOf(problems, offset, PAGE_SIZE), (page) => ({
      summary: `${verdict} in ${count(checked.length, 'checked file')}${checked.length > 0 && checked.length <= FILES_NAMED ? ` (${nameSome(checked)})` : ''}`,
      data: {
        diagnostics: page.items,
        total: problems.length,
        checked: checked.slice(0, FILES_LISTED),
        checked_total: checked.length,
        unchecked: unchecked.slice(0, FILES_LISTED),
        unchecked_total: unchecked.length,
      },
      content: page.items.map(problemLine).join(''),
      truncated: unchecked.length > 0,
    }))
  },
})
