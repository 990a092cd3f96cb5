import {dryRun, text} from '../base/arguments/parameters.ts'
import {isToolError, ToolError} from '../base/errors.ts'
import {count, inline} from '../base/wording.ts'
import {replacementParameters} from '../features/edit/parameters.ts'
import {replace} from '../features/edit/replace.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {admitBuffer, refuseIfStale} from '../services/emacs/admit-buffer.ts'
import {Document} from '../services/text/document.ts'

export default defineTool({
  name: 'edit_buffer',
  description: 'Replace exact text in an Emacs buffer, which stays unsaved. For a buffer with a file, call edit_file.',
  category: 'emacs',
  tags: ['emacs', 'extra'],
  effect: 'write',
  parameters: {buffer: text('Its name', {required: true}), ...replacementParameters, dry_run: dryRun()},
  examples: [{title: 'Change one word', argv: ['README.md', '--old-text', 'Demo', '--new-text', 'Greeter']}],

  async plan({buffer: name, old_text, new_text, replace_all}, context) {
    const {buffer, path, caution} = await admitBuffer(name, context)
    refuseIfStale(buffer)
    const before = await Document.openBuffer(buffer, path, context)
    try {
      const edited = await replace(before, {oldText: old_text, newText: new_text, all: replace_all}, context)
      return {
        verb: ['replace', 'replaced'],
        object: `${count(edited.count, 'match', 'matches')} in the buffer ${inline(buffer.name)}`,
        changes: new ChangeSet().write(path.real, before, edited.document),
        shows: 'places',
        data: {count: edited.count},
        caution,
      }
    } catch (error) {
      // The usual error quotes the nearest text, and the user has not been asked yet.
      if (!caution || !isToolError(error, 'no_match')) throw error
      throw new ToolError('no_match', `The text does not occur in ${inline(buffer.name)}`, 'Copy it from read_buffer.')
    }
  },
})
