import {dryRun, list, path} from '../base/arguments/parameters.ts'
import {checkDeadline} from '../base/deadline.ts'
import {count} from '../base/wording.ts'
import {describeFiles, editFiles} from '../features/edit/many-files.ts'
import {replacementParameters} from '../features/edit/parameters.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'edit_files',
  description: 'Make several edits at once, all or nothing. Each works as in edit_file.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {
    edits: list('In order', {
      // A file that is missing is one more bad edit, to be reported along with the others.
      path: path('The file', {required: true, expects: 'anything'}),
      ...replacementParameters,
      encoding: encodingParameter(),
    }),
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

  async plan(args, context) {
    const edits = args.edits.map(({old_text, new_text, replace_all, ...file}) => ({
      ...file,
      oldText: old_text,
      newText: new_text,
      all: replace_all,
    }))
    const isForMany = new Set(edits.map(({path}) => path.real)).size > 1
    const {files, matches} = await editFiles(edits, {...(await parseEncoding(args.encoding)), isForMany}, context)

    const changes = new ChangeSet()
    for (const {before, after} of files) {
      await checkDeadline(context.signal)
      changes.write(before.path.real, before, await after.checked(context))
    }
    return {
      verb: ['replace', 'replaced'],
      object: `${count(matches, 'match', 'matches')} in ${describeFiles(files)}`,
      changes,
      shows: 'places',
      data: {count: matches},
    }
  },
})
