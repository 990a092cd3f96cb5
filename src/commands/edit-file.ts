import {dryRun, path} from '../base/arguments/parameters.ts'
import {count} from '../base/wording.ts'
import {replacementParameters} from '../features/edit/parameters.ts'
import {replace} from '../features/edit/replace.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {Document} from '../services/text/document.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'edit_file',
  description:
    'Replace exact text in a file. Copy enough from read_file to match once. For several edits, call edit_files.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {
    path: path('The file', {required: true, expects: 'file'}),
    ...replacementParameters,
    dry_run: dryRun(),
    encoding: encodingParameter(),
  },
  examples: [
    {title: 'Change one word', argv: ['README.md', '--old-text', 'Demo', '--new-text', 'Greeter']},
    {
      title: 'Preview a rename',
      argv: ['src/greet.ts', '--old-text', 'greet', '--new-text', 'hail', '--replace-all', '--dry-run'],
    },
  ],

  async plan({path, old_text, new_text, replace_all, encoding}, context) {
    const before = await Document.open(path, context, await parseEncoding(encoding))
    const edited = await replace(before, {oldText: old_text, newText: new_text, all: replace_all}, context)
    return {
      verb: ['replace', 'replaced'],
      object: `${count(edited.count, 'match', 'matches')} in ${before.title}`,
      changes: new ChangeSet().write(path.real, before, await edited.document.checked(context)),
      shows: 'places',
      data: {count: edited.count},
    }
  },
})
