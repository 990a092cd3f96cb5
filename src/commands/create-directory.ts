import {dryRun, path} from '../base/arguments/parameters.ts'
import {entryAt} from '../base/paths.ts'
import {inline} from '../base/wording.ts'
import {alreadyExists} from '../features/edit/whole-file.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {refuseIfSlashedLink} from '../services/changes/preflight.ts'

export default defineTool({
  name: 'create_directory',
  description:
    'Create an empty folder, with any missing above it. write_file and move_file make the folders they need.',
  category: 'files',
  tags: ['edit', 'extra'],
  effect: 'write',
  parameters: {path: path('The new folder', {required: true, expects: 'anything', keepsLink: true}), dry_run: dryRun()},
  examples: [{title: 'Create a folder', argv: ['notes/2024/march']}],

  async plan({path}, {boundary}) {
    const existing = entryAt(path.real)
    if (existing)
      throw alreadyExists(
        path,
        existing.isDirectory() ? 'Use it as it is.' : 'It is not a folder. Choose another name.',
      )
    refuseIfSlashedLink(path, boundary)
    const changes = new ChangeSet().add({action: 'mkdir', path: path.real})
    return {verb: ['create', 'created'], object: `the folder ${inline(path.shown)}`, changes}
  },
})
