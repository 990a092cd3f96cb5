import {existsSync} from 'node:fs'
import {content, dryRun, flag, text} from '../base/arguments/parameters.ts'
import {inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {findBuffer} from '../services/emacs/admit-buffer.ts'
import {Document} from '../services/text/document.ts'

export default defineTool({
  name: 'append_to_buffer',
  description:
    'Add text at the very end of an Emacs buffer, which is created if need be. Call it to show notes that need no ' +
    'file. No line break is added.',
  category: 'emacs',
  tags: ['emacs', 'org', 'extra'],
  effect: 'write',
  parameters: {
    buffer: text('Its name', {required: true}),
    text: content('The text to add', {required: true}),
    orgmode: flag('Give a new buffer Org mode'),
    dry_run: dryRun(),
  },
  examples: [{title: 'Start an Org buffer', argv: ['analysis', '--text', '* Results', '--orgmode']}],

  async plan({buffer: name, text, orgmode}, context) {
    const found = await findBuffer(name, context)
    if (!found) {
      if (existsSync(context.boundary.absolute(name)) && context.boundary.contains(context.boundary.absolute(name)))
        context.warn(
          `The new buffer has nothing to do with the file ${inline(name)}; update_text_file appends to that.`,
        )
      const folder = context.boundary.workingDirectory
      const place = {name, file: null, path: null, folder, mode: orgmode ? 'org-mode' : undefined}
      const changes = new ChangeSet().writeBuffer(place, undefined, {text, bytes: Buffer.from(text)})
      return {verb: ['create', 'created'], object: `the buffer ${inline(name)}`, changes, shows: 'only the summary'}
    }
    const {buffer, path, caution} = found
    if (orgmode && !buffer.modes.includes('org-mode'))
      context.warn(`The buffer exists, and stays in ${buffer.modes[0]}.`)
    const before = await Document.openBuffer(buffer, path, context)
    const end = before.raw.length
    return {
      verb: ['append', 'appended'],
      object: `to the buffer ${inline(buffer.name)}`,
      changes: new ChangeSet().write(path.real, before, before.editRaw([{start: end, end, text}])),
      shows: 'places',
      caution,
    }
  },
})
