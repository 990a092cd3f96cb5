import {content, dryRun, flag, path} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {entryAt} from '../base/paths.ts'
import {inline} from '../base/wording.ts'
import {warnIfNumbered} from '../features/edit/line-numbers.ts'
import {alreadyExists, newDocument} from '../features/edit/whole-file.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {admitPath} from '../services/access/admit-arguments.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {Document} from '../services/text/document.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'write_file',
  aliases: ['create-file', 'write-text-file'],
  description: 'Create a text file and its folders. To change part of one, call edit_file.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {
    path: path('The file', {required: true, expects: 'anything'}),
    content: content('All of its text', {required: true}),
    overwrite: flag('Replace it if it exists'),
    dry_run: dryRun(),
    encoding: encodingParameter('If new or misread: cp1251, sjis'),
  },
  examples: [{title: 'Create a file', argv: ['notes/ideas.org', '--content', '* Ideas']}],

  async plan(args, context) {
    const {real, shown, claimsFolder} = args.path
    const object = inline(shown)
    const choice = await parseEncoding(args.encoding)
    if (claimsFolder)
      throw new ToolError(
        'invalid_input',
        `${object}/ names a folder`,
        "Add the file's name, or call create_directory.",
      )
    if (!entryAt(real) && !(await context.unsaved.bufferToChange(real))) {
      warnIfNumbered(args.content, '', context.warn)
      const created = await newDocument(args.path, args.content, choice)
      const changes = new ChangeSet().write(real, undefined, await created.checked(context))
      return {verb: ['create', 'created'], object, changes, shows: 'only the summary'}
    }
    if (!args.overwrite)
      throw alreadyExists(args.path, 'Call edit_file to change part of it, or set overwrite to replace all of it.')
    const file = admitPath(real, {expects: 'file'}, context.boundary, [real])
    const before = await Document.open(file, context, choice)
    warnIfNumbered(args.content, before.view, context.warn)
    const after = context.compute(() => before.rewrite(args.content))
    return {
      verb: ['overwrite', 'overwrote'],
      object: before.encoding.basis === 'guessed' ? before.title : object,
      changes: new ChangeSet().write(real, before, await after.checked(context)),
      shows: 'places and removed lines',
    }
  },
})
