import {dryRun, flag, integer, optionalList, path, text} from '../base/arguments/parameters.ts'
import {parseChanges} from '../features/org/update/changes.ts'
import {planUpdate} from '../features/org/update/update.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  name: 'org_update_entry',
  description:
    'Change, refile or archive an Org entry. Prefer it to edit_file: repeaters advance. "none" removes a value.',
  category: 'org',
  tags: ['org'],
  effect: 'write',
  parameters: {
    path: path('The file', {required: true, expects: 'file'}),
    heading: text('Its title, Outline/Path or ID'),
    line: integer('Or its line', {minimum: 1}),
    todo: text('Its new state'),
    scheduled: text('As 2027-01-04 09:30 +1w, or +3d'),
    deadline: text('As scheduled'),
    priority: text('As A'),
    tags: text('"+add -remove", or all of its own'),
    properties: optionalList('To set', {name: text('Its name', {required: true}), value: text('Its value, or none')}),
    refile_to: text('FILE::HEADING, FILE, or a HEADING here'),
    archive: flag('Archive it'),
    dry_run: dryRun(),
  },
  positionals: ['path', 'heading'],
  examples: [{title: 'Finish a task', argv: ['notes/plan.org', 'Write', '--todo', 'DONE']}],

  plan(args, context) {
    const {path, heading, line, refile_to: refileTo} = args
    return planUpdate({path, heading, line, refileTo, changes: parseChanges(args)}, context)
  },
})
