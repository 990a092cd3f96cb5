import {basename, dirname, join} from 'node:path'
import {dryRun, path} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {entryAt, isWithin, linkTarget} from '../base/paths.ts'
import {inline} from '../base/wording.ts'
import {alreadyExists} from '../features/edit/whole-file.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {refuseIfSlashedLink, refuseIfVital} from '../services/changes/preflight.ts'
import {fingerprintOf, readTree} from '../services/changes/tree.ts'

export default defineTool({
  name: 'move_file',
  description: 'Move or rename a file or a folder. It never overwrites, and it creates missing folders.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  parameters: {
    path: path('What to move', {required: true, expects: 'something', keepsLink: true}),
    destination: path('Its new path, or a folder with a final slash', {
      required: true,
      expects: 'anything',
      keepsLink: true,
    }),
    dry_run: dryRun(),
  },
  positionals: ['path', 'destination'],
  examples: [{title: 'Rename a file', argv: ['notes/plan.org', 'notes/roadmap.org']}],

  async plan({path, destination: given}, {boundary, signal, warn}) {
    refuseIfVital(path.real, boundary)
    refuseIfSlashedLink(path, boundary)
    if (!entryAt(given.real)) refuseIfSlashedLink(given, boundary)
    const name = basename(path.real)
    // For a folder, `new/` is a new name unless it exists, as with mv.
    const goesInside = given.claimsFolder && (entryAt(given.real) || !entryAt(path.real)?.isDirectory())
    const destination = goesInside ? boundary.admit(join(given.spelt, name), {keepsLink: true}) : given
    const existing = entryAt(destination.real)
    if (existing && destination.real !== path.real) {
      const inside = `To move into that folder, pass ${inline(join(destination.shown, name))}.`
      throw alreadyExists(
        destination,
        existing.isDirectory() ? inside : 'Choose another name, or call move_to_trash on it first.',
      )
    }
    if (isWithin(path.real, destination.real)) {
      throw new ToolError(
        'invalid_input',
        `${inline(path.shown)} cannot be moved onto or into itself`,
        'Choose a destination outside it.',
      )
    }
    if (/^[^/]/.test(linkTarget(path.real) ?? '') && dirname(path.real) !== dirname(destination.real)) {
      warn('It is a relative link, so from its new folder it leads elsewhere.')
    }
    const tree = await readTree(path.real, signal)
    const step = {
      action: 'move',
      path: path.real,
      destination: destination.real,
      fingerprint: await fingerprintOf(tree, signal),
    } as const
    return {
      verb: ['move', 'moved'],
      object: `${inline(path.shown)} to ${inline(destination.shown)}`,
      changes: new ChangeSet().relocate(step, tree),
    }
  },
})
