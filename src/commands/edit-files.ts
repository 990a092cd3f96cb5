import {statSync} from 'node:fs'
import {dryRun, list} from '../base/arguments/parameters.ts'
import {inItem} from '../base/arguments/validate.ts'
import {ToolError} from '../base/errors.ts'
import {count, inline} from '../base/wording.ts'
import {editParameters} from '../features/edit/parameters.ts'
import {replace} from '../features/edit/replace.ts'
import {refuseIfMaySplitCharacter} from '../features/edit/split-characters.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {Document} from '../services/text/document.ts'
import {isChosen} from '../services/text/encoding.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'edit_files',
  description:
    'Make several edits, in one file or many, all or nothing. Each works as in edit_file, on the text that the ' +
    'edits before it have left.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {
    edits: list('The edits, in order', {...editParameters, encoding: encodingParameter()}),
    dry_run: dryRun(),
    encoding: encodingParameter('For edits that name none'),
  },
  examples: [
    {
      title: 'Change two files together',
      argv: [
        '[{"path":"README.md","old_text":"hello","new_text":"hi"},{"path":"src/greet.ts","old_text":"hello","new_text":"hi"}]',
      ],
    },
  ],

  async plan({edits, encoding}, context) {
    const isForMany = new Set(edits.map(({path}) => path.real)).size > 1
    const usualChoice = {...(await parseEncoding(encoding)), isForMany}
    // By inode, since two hard links are one file.
    const files = new Map<string, {before: Document; after: Document}>()
    let matches = 0
    for (const [index, {path, old_text, new_text, replace_all, encoding: own}] of edits.entries()) {
      try {
        const entry = statSync(path.real, {bigint: true, throwIfNoEntry: false})
        const identity = entry ? `${entry.dev}:${entry.ino}` : path.real
        const known = files.get(identity)
        const choice = own === undefined ? usualChoice : await parseEncoding(own)
        const before = known?.before ?? (await Document.open(path, context, choice))
        if (known && own !== undefined && !before.buffer && !isChosen(before.encoding.codec, choice)) {
          const message = `An earlier edit has read ${inline(path.shown)} as ${before.encoding.codec.name}`
          throw new ToolError('invalid_input', message, 'Pass encoding with the first edit of a file.')
        }
        const current = known?.after ?? before
        await refuseIfMaySplitCharacter(current, old_text)
        const edited = replace(current, {oldText: old_text, newText: new_text, all: replace_all})
        files.set(identity, {before, after: edited.document})
        matches += edited.count
      } catch (error) {
        throw inItem('edits', index, error)
      }
    }

    const changes = new ChangeSet()
    for (const {before, after} of files.values()) changes.write(before.path.real, before, await after.checked(context))
    return {
      verb: ['replace', 'replaced'],
      object: `${count(matches, 'match', 'matches')} in ${describeFiles([...files.values()].map(({before}) => before))}`,
      changes,
      data: {count: matches},
    }
  },
})

function describeFiles(documents: Document[]): string {
  const [first, ...others] = documents
  if (first && others.length === 0) return first.title
  const guesses = documents.filter(({encoding}) => encoding.basis === 'guessed').length
  return `${documents.length} files${guesses > 0 ? ` (the encoding of ${guesses} is a guess)` : ''}`
}
