import {dryRun, path} from '../base/arguments/parameters.ts'
import {inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {refuseIfVital} from '../services/changes/preflight.ts'
import {placeInTrash} from '../services/changes/trash.ts'
import {fingerprintOf} from '../services/changes/tree.ts'

export default defineTool({
  name: 'move_to_trash',
  description:
    "Move a file or a folder to the user's trash. This is the way to delete. A folder that holds a secret or a git " +
    'repository is refused.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {path: path('What to trash', {required: true, expects: 'something', keepsLink: true}), dry_run: dryRun()},
  examples: [{title: 'Trash a file', argv: ['notes/plan.org']}],

  async plan({path: {real, shown}}, {boundary, folders}) {
    refuseIfVital(real, boundary)
    const changes = new ChangeSet().add({
      action: 'trash',
      path: real,
      ...placeInTrash(real, folders),
      fingerprint: fingerprintOf(real),
    })
    return {verb: ['move', 'moved'], object: `${inline(shown)} to the trash`, changes}
  },
})
