import {statSync} from 'node:fs'
import {dryRun, list} from '../base/arguments/parameters.ts'
import {inItem} from '../base/arguments/validate.ts'
import {count, inline} from '../base/wording.ts'
import {editParameters} from '../features/edit/parameters.ts'
import {replace} from '../features/edit/replace.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {Document} from '../services/text/document.ts'

export default defineTool({
  name: 'edit_files',
  description:
    'Make several edits, in one file or many, all or nothing. Each works as in edit_file, on the text that the ' +
    'edits before it have left.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {edits: list('The edits, in order', editParameters), dry_run: dryRun()},
  examples: [
    {
      title: 'Change two files together',
      argv: [
        '[{"path":"README.md","old_text":"hello","new_text":"hi"},{"path":"src/greet.ts","old_text":"hello","new_text":"hi"}]',
      ],
    },
  ],

  async plan({edits}, context) {
    // By inode, since two hard links are one file.
    const files = new Map<string, {before: Document; after: Document}>()
    let matches = 0
    for (const [index, {path, old_text, new_text, replace_all}] of edits.entries()) {
      try {
        const entry = statSync(path.real, {bigint: true, throwIfNoEntry: false})
        const identity = entry ? `${entry.dev}:${entry.ino}` : path.real
        const known = files.get(identity)
        const before = known?.before ?? (await Document.open(path, context))
        const edited = replace(known?.after ?? before, {oldText: old_text, newText: new_text, all: replace_all})
        files.set(identity, {before, after: edited.document})
        matches += edited.count
      } catch (error) {
        throw inItem('edits', index, error)
      }
    }

    const changes = new ChangeSet()
    for (const {before, after} of files.values()) changes.write(before.path.real, before, await after.checked(context))
    const where = files.size === 1 ? inline(edits[0]?.path.shown ?? '') : `${files.size} files`
    return {
      verb: ['replace', 'replaced'],
      object: `${count(matches, 'match', 'matches')} in ${where}`,
      changes,
      data: {count: matches},
    }
  },
})
