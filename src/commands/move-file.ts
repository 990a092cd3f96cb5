import {basename, dirname, join} from 'node:path'
import {dryRun, flag, path} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {type AdmittedPath, entryAt, isWithin, linkTarget} from '../base/paths.ts'
import {inline} from '../base/wording.ts'
import {alreadyExists} from '../features/edit/whole-file.ts'
import type {PathMove} from '../features/moves/disk/path-move.ts'
import {planMove} from '../features/moves/plan.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import {refuseIfSlashedLink, refuseIfVital} from '../services/changes/preflight.ts'
import {type FileTree, readTree} from '../services/changes/tree.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'
import {withoutWarnings} from '../services/text/source.ts'

export default defineTool({
  name: 'move_file',
  description: 'Move or rename a file or folder. It never overwrites.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  timeout: LONG_TIMEOUT,
  parameters: {
    path: path('What to move', {required: true, expects: 'something', keepsLink: true}),
    destination: path('Its new path, or folder/', {
      required: true,
      expects: 'anything',
      keepsLink: true,
    }),
    dry_run: dryRun(),
    update_references: flag('Also update imports'),
  },
  positionals: ['path', 'destination'],
  examples: [
    {title: 'Rename a file', argv: ['notes/plan.org', 'notes/roadmap.org']},
    {title: 'Move a module, and update its imports', argv: ['src/greet.ts', 'src/lib/', '--update-references']},
  ],

  // A server may take long to read the project, which no other change should have to wait for.
  async beforeLock({path, destination, update_references}, context) {
    if (!update_references) return
    const {move, tree} = await checkMove(path, destination, context)
    await (await import('../features/moves/server-edits.ts')).askServers(move, tree, [], withoutWarnings(context))
  },

  async plan({path, destination: given, update_references: updatesReferences}, context) {
    const {move, tree, destination} = await checkMove(path, given, context)
    if (/^[^/]/.test(linkTarget(move.from) ?? '') && dirname(move.from) !== dirname(move.to)) {
      context.warn('It is a relative link, so from its new folder it leads elsewhere.')
    }
    const {changes, effect, data} = await planMove(move, tree, {updatesReferences}, context)
    return {
      verb: ['move', 'moved'],
      object: `${inline(path.shown)} to ${inline(destination.shown)}${effect}`,
      changes,
      data,
      shows: 'places and new lines',
      isTruncated: !data.references_complete,
    }
  },
})

async function checkMove(
  path: AdmittedPath,
  given: AdmittedPath,
  {boundary, signal}: Context,
): Promise<{move: PathMove; tree: FileTree; destination: AdmittedPath}> {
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
  const move = {from: path.real, to: destination.real, isFolder: entryAt(path.real)?.isDirectory() === true}
  return {move, tree: await readTree(path.real, signal), destination}
}
