import {dryRun, path} from '../base/arguments/parameters.ts'
import {inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {refuseIfSlashedLink, refuseIfVital} from '../services/changes/preflight.ts'
import {placeInTrash} from '../services/changes/trash.ts'
import {fingerprintOf, readTree} from '../services/changes/tree.ts'

export default defineTool({
  name: 'move_to_trash',
  description: 'Move a file or folder to the trash. This is the way to delete.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {path: path('What to trash', {required: true, expects: 'something', keepsLink: true}), dry_run: dryRun()},
  examples: [{title: 'Trash a file', argv: ['notes/plan.org']}],

  async plan({path}, {boundary, folders, signal}) {
    refuseIfVital(path.real, boundary)
    refuseIfSlashedLink(path, boundary)
    const place = placeInTrash(path.real, folders)
    const tree = await readTree(path.real, signal)
    const step = {action: 'trash', path: path.real, ...place, fingerprint: await fingerprintOf(tree, signal)} as const
    const changes = new ChangeSet().relocate(step, tree)
    return {verb: ['move', 'moved'], object: `${inline(path.shown)} to the trash`, changes}
  },
})
