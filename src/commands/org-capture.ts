import {content, dryRun, optionalList, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {cutToFit} from '../base/paging/pieces.ts'
import {inline} from '../base/wording.ts'
import {type Filling, fillTemplate, fillWithoutTemplate, type GivenNote} from '../features/org/capture/fill.ts'
import {previewFilling} from '../features/org/capture/preview.ts'
import {reportCancelled, reportFiled} from '../features/org/capture/report.ts'
import {findTemplate, textOfTemplate} from '../features/org/capture/templates.ts'
import {parseOrgDate} from '../features/org/dates.ts'
import {parseTags} from '../features/org/tag-names.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {pathSubject} from '../services/access/rules.ts'
import {refuseIfProtected} from '../services/changes/preflight.ts'
import type {CaptureTemplate} from '../services/emacs/capture-shapes.ts'

export default defineTool({
  name: 'org_capture',
  description:
    "File a note with one of the user's capture templates. They may edit or cancel it; the answer says what was filed.",
  category: 'org',
  tags: ['org', 'extra'],
  effect: 'write',
  parameters: {
    template: text('Its key, from list_capture_templates', {required: true}),
    text: content('The note, as plain text', {required: true}),
    title: text('Its heading (default: the first line of the text)'),
    dry_run: dryRun(),
    answers: optionalList("For the template's prompts", {
      prompt: text('Its name', {required: true}),
      value: content('The answer', {required: true}),
    }),
    tags: text('Separated by spaces'),
    date: text('When it is for: 2027-01-04, maybe with 14:00-15:00 (default: today)'),
  },
  examples: [{title: 'File a task', argv: ['t', '--title', 'Call the bank', '--text', 'About the card.']}],

  async prepare(args, context) {
    const {boundary, bridge} = context
    const given: GivenNote = {
      text: args.text,
      title: args.title,
      tags: parseTags(args.tags ?? '', 'tags'),
      date: args.date === undefined ? undefined : parseOrgDate(args.date, 'date'),
      answers: args.answers?.filter(({value}) => value !== '') ?? [],
    }
    const template = await findTemplate(args.template, bridge)
    const {key, file, isImmediate} = template
    const target = file === null ? undefined : boundary.admit(file)
    if (target) refuseIfProtected(target.real, boundary)
    const title = `file a note with the template ${inline(template.description)}${target ? ` in ${inline(target.shown)}` : ''}`
    const planned = fill(template, given)
    const preview = previewFilling(textOfTemplate(template, boundary), planned)

    return {
      title,
      preview,
      subjects: target && [pathSubject(target)],
      // Finishing the capture buffer is the user's approval.
      permissionDefaults: isImmediate ? undefined : {normal: 'allow'},
      async run() {
        const isUnmade = template.fields === null
        if (args.dry_run) {
          if (isUnmade) context.warn('This template is made only when it is used, so nothing was checked against it.')
          return cutToFit(preview, (shown) => ({
            summary: `dry run, nothing written: would ${title}`,
            data: {status: 'dry_run', preview: shown, defaults: planned.defaults},
          }))
        }
        const [made] = isUnmade ? await bridge.callEmacs('capture-templates', {make: key}) : []
        const {note, defaults} = made ? fill(made, given) : planned
        const capturing = bridge.callEmacs('capture', {key, ...note})
        const captured = await (isImmediate ? capturing : context.waitForUser(capturing))
        if (captured.status === 'cancelled') return reportCancelled(captured, context)
        return reportFiled(captured, {defaults, target: file, sentText: args.text}, context)
      },
    }
  },
})

/** An Emacs with an earlier release of the package places the title and the text itself, and would drop the rest. */
function fill({fields}: CaptureTemplate, given: GivenNote): Filling {
  if (fields) return fillTemplate(fields, given)
  if (fields === null || !(given.date || given.tags.length > 0 || given.answers.length > 0))
    return fillWithoutTemplate(given)
  throw new ToolError(
    'emacs_unavailable',
    'This Emacs has an older gtools package than the program, and takes no answers, tags or date',
    'Ask the user to upgrade the package, and to restart Emacs.',
  )
}
