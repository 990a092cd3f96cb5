import {content, dryRun, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {suggest} from '../base/nearest.ts'
import {cutToFit} from '../base/paging/pieces.ts'
import {indented, inline, quoteClipped} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {pathSubject} from '../services/access/rules.ts'
import {refuseIfProtected} from '../services/changes/preflight.ts'

export default defineTool({
  name: 'org_capture',
  description:
    "File a note with one of the user's capture templates. The user usually edits it first, so the result says what " +
    'was filed, or that they cancelled. undo_change cannot take it back.',
  category: 'org',
  tags: ['org'],
  effect: 'write',
  parameters: {
    template: text('Its key, from list_capture_templates', {required: true}),
    text: content('The note, as plain text', {required: true}),
    title: text('Its heading (default: the first line of the text)'),
    dry_run: dryRun(),
  },
  examples: [{title: 'File a task', argv: ['t', '--title', 'Call the bank', '--text', 'About the card.']}],

  async prepare(args, context) {
    const {boundary, bridge} = context
    const templates = await bridge.callEmacs('capture-templates')
    const template =
      templates.find(({key}) => key === args.template) ??
      templates.find(({description}) => description === args.template)
    if (!template) {
      const hint = suggest(
        args.template,
        templates.map(({key}) => key),
        'list_capture_templates shows them.',
      )
      throw new ToolError('not_found', `There is no capture template ${quoteClipped(args.template)}`, hint)
    }
    const target = template.file === null ? undefined : boundary.admit(template.file)
    if (target) refuseIfProtected(target.real, boundary)
    const title = `file a note with the template ${inline(template.description)}${target ? ` in ${inline(target.shown)}` : ''}`
    const parts = {Template: template.template, Title: args.title, Text: args.text}
    const preview = Object.entries(parts)
      .map(([label, part]) => (part ? `${label}:\n${indented(part)}` : ''))
      .join('')

    return {
      title,
      preview,
      subjects: target && [pathSubject(target)],
      // Finishing the capture buffer is the user's approval.
      permissionDefaults: template.isImmediate ? undefined : {normal: 'allow'},
      async run() {
        if (args.dry_run)
          return cutToFit(preview, (shown) => ({
            summary: `dry run, nothing written: would ${title}`,
            data: {status: 'dry_run', preview: shown},
          }))
        const capturing = bridge.callEmacs('capture', {key: template.key, text: args.text, title: args.title})
        const captured = await (template.isImmediate ? capturing : context.waitForUser(capturing))
        if (captured.status === 'cancelled')
          return {summary: 'cancelled: the user filed nothing', data: captured, content: ''}
        const {status, file, line = null, outline = []} = captured
        const path = file ? boundary.show(file) : (target?.shown ?? null)
        const place = path && `${inline(path)}${line ? `:${line}` : ''}`
        const where = [place, outline.join(' > ')].filter(Boolean).join(', ')
        return cutToFit(captured.text, (text) => ({
          summary: `filed in ${where || 'a buffer'}`,
          data: {status, path, line, outline, text},
        }))
      },
    }
  },
})
