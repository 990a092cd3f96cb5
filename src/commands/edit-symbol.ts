import {choice, content, dryRun, integer, text} from '../base/arguments/parameters.ts'
import {inline} from '../base/wording.ts'
import {changeSetOf, reportIntroduced} from '../features/code/changes.ts'
import {callServers} from '../features/code/client.ts'
import {codeTool, sourceFile} from '../features/code/parameters.ts'
import {QUESTIONS} from '../features/code/protocol/operations.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {withLineFeeds} from '../services/text/line-ends.ts'

export default defineTool({
  ...codeTool,
  name: 'edit_symbol',
  description:
    'Replace a whole definition by its name, or insert code beside it. Call it to avoid quoting a long old text. A ' +
    'replacement includes decorators and keywords such as export; the comment above stays unless the text starts ' +
    'with one.',
  tags: ['code', 'extra'],
  effect: 'write',
  parameters: {
    path: sourceFile,
    symbol: text('Its name, or Class/method', {required: true}),
    operation: choice('What to do', ['replace', 'insert-before', 'insert-after'], {required: true}),
    text: content('The code', {required: true}),
    line: integer('To choose among several of that name', {minimum: 1}),
    dry_run: dryRun(),
  },
  examples: [
    {
      title: 'Replace a function',
      argv: ['src/greet.ts', '--symbol', 'greet', '--operation', 'replace', '--text', 'export const greet = () => 1'],
    },
  ],

  beforeLock: ({path}, context) => callServers(QUESTIONS.start, path, null, context),

  async plan({path, symbol: name, operation, text, line}, context) {
    const {result, sources} = await callServers(QUESTIONS.edit, path, {symbol: name, operation, text, line}, context)
    const {symbol, rewrite, introduced} = result
    // A later edit must quote the code as it stands.
    const laterLines = withLineFeeds(text).trim().split('\n').slice(1)
    const note = laterLines.every((each) => rewrite.after.includes(`\n${each}`)) ? '' : ', indented to fit'
    const what = `the ${symbol.kind} ${symbol.name_path} in ${inline(path.shown)}${sources.includes('syntax') ? ', found by its syntax' : ''}`
    return {
      verb: operation === 'replace' ? ['replace', 'replaced'] : ['insert', 'inserted'],
      object: (operation === 'replace' ? what : `code ${operation.slice('insert-'.length)} ${what}`) + note,
      changes: await changeSetOf([rewrite], context),
      shows: 'places and removed lines',
      data: {...reportIntroduced(introduced, context), sources},
    }
  },
})
