import {choice, content, dryRun, integer, path} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {count} from '../base/wording.ts'
import {deleteLines, insertLines} from '../features/edit/lines.ts'
import {type Edited, replace} from '../features/edit/replace.ts'
import {refuseIfMaySplitCharacter} from '../features/edit/split-characters.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import type {Proposal} from '../services/changes/proposal.ts'
import {Document} from '../services/text/document.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'update_text_file',
  description:
    'Add lines to a text file, delete lines, or replace every match of some text. Nothing here is a regex. ' +
    'To change one particular place, call edit_file.',
  category: 'files',
  tags: ['edit', 'extra'],
  effect: 'write',
  parameters: {
    path: path('The file', {required: true, expects: 'file'}),
    operation: choice('What to do', ['replace', 'append', 'prepend', 'insert-at-line', 'delete-lines'], {
      required: true,
    }),
    pattern: content('The text to replace, the lines to add, or text that the lines to delete contain', {
      needsText: true,
    }),
    replacement: content('For replace: the new text; may be empty'),
    line_num: integer('For insert-at-line: the line to insert before, from 1'),
    dry_run: dryRun(),
    encoding: encodingParameter(),
  },
  examples: [
    {title: 'Add a line at the end', argv: ['notes/plan.org', '--operation', 'append', '--pattern', '* TODO Test']},
    {
      title: 'Delete the lines that hold some text',
      argv: ['src/greet.ts', '--operation', 'delete-lines', '--pattern', '// TODO'],
    },
  ],

  async plan({path, operation, pattern, replacement, line_num, encoding}, context) {
    const looksForText = operation === 'replace' || operation === 'delete-lines'
    const needs = (argument: string, what: string): ToolError =>
      new ToolError('invalid_input', `${operation} needs ${argument}`, `Pass ${what} as ${argument}.`, {argument})
    if (pattern === undefined) throw needs('pattern', looksForText ? 'the text to look for' : 'the text to add')
    if (line_num && looksForText) {
      const hint = 'Leave line_num out to change every match, or call edit_file to change one place.'
      throw new ToolError('invalid_input', `${operation} cannot be limited to a line`, hint, {argument: 'line_num'})
    }
    if (line_num && operation !== 'insert-at-line') context.warn(`${operation} does not use line_num.`)
    if (replacement && operation !== 'replace') context.warn(`${operation} does not use replacement.`)
    const before = await Document.open(path, context, await parseEncoding(encoding))
    const propose = async (
      verb: Proposal['verb'],
      edited: Edited,
      units: [string, string],
      preposition: string,
    ): Promise<Proposal> => ({
      verb,
      object: `${count(edited.count, ...units)} ${preposition} ${before.title}`,
      changes: new ChangeSet().write(path.real, before, await edited.document.checked(context)),
      shows: operation === 'delete-lines' ? 'places and removed lines' : 'places',
      data: {count: edited.count},
    })

    if (operation === 'replace') {
      if (replacement === undefined) throw needs('replacement', 'the new text, or "" to delete the matches,')
      const edited = await replace(before, {oldText: pattern, newText: replacement, all: true}, context)
      return propose(['replace', 'replaced'], edited, ['match', 'matches'], 'in')
    }
    if (operation === 'delete-lines') {
      await refuseIfMaySplitCharacter(before, pattern)
      const edited = context.compute(() => deleteLines(before, pattern))
      return propose(['delete', 'deleted'], edited, ['line', 'lines'], 'from')
    }
    const line = ({append: 'end', prepend: 1, 'insert-at-line': line_num} as const)[operation]
    if (line === undefined || (line !== 'end' && line < 1))
      throw needs('line_num', 'the line to insert before, from 1,')
    return propose(['add', 'added'], insertLines(before, pattern, line), ['line', 'lines'], 'to')
  },
})
