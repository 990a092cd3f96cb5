import {dryRun, path} from '../core/arguments/parameters.ts'
import {ChangeSet} from '../core/changes/change-set.ts'
import {refuseIfVital} from '../core/changes/preflight.ts'
import {placeInTrash} from '../core/changes/trash.ts'
import {fingerprintOf} from '../core/changes/tree.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {inline} from '../core/wording.ts'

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

  async plan({path: {real, shown}}, {boundary}) {
    refuseIfVital(real, boundary)
    const changes = new ChangeSet().add({
      action: 'trash',
      path: real,
      ...placeInTrash(real),
      fingerprint: fingerprintOf(real),
    })
    return {verb: ['move', 'moved'], object: `${inline(shown)} to the trash`, changes}
  },
})
