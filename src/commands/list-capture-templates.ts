import {offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {describeTemplate, listTemplate} from '../features/org/capture/templates.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {isWithinReach} from '../services/emacs/reach.ts'

export default defineTool({
  name: 'list_capture_templates',
  description: "List the user's Org capture templates and their prompts. Call it before org_capture.",
  category: 'org',
  tags: ['org', 'extra'],
  effect: 'read',
  parameters: {offset: offset()},
  examples: [{title: 'List the templates', argv: []}],

  async run(args, context) {
    const all = await context.bridge.callEmacs('capture-templates')
    const templates = all
      .filter(({file}) => file === null || isWithinReach(file, context.boundary))
      .map((template) => listTemplate(template, context.boundary))
    if (templates.length < all.length)
      context.warn('Templates that file outside the roots, or into a secret, were withheld.')
    return pageable(pageOf(templates, args.offset, templates.length), (page) => ({
      summary: describePage(page, 'capture template'),
      data: {templates: page.items},
      content: page.items.map(describeTemplate).join(''),
    }))
  },
})
