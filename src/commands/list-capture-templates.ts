import {offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {inline} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {isWithinReach} from '../services/emacs/reach.ts'

export default defineTool({
  name: 'list_capture_templates',
  description: "List the user's Org capture templates, for org_capture.",
  category: 'org',
  tags: ['org'],
  effect: 'read',
  parameters: {offset: offset()},
  examples: [{title: 'List the templates', argv: []}],

  async run(args, context) {
    const all = await context.bridge.callEmacs('capture-templates')
    const templates = all
      .filter(({file}) => file === null || isWithinReach(file, context.boundary))
      .map(({file, isImmediate, ...rest}) => ({
        ...rest,
        path: file && context.boundary.show(file),
        immediate_finish: isImmediate,
      }))
    if (templates.length < all.length)
      context.warn('Templates that file outside the roots, or into a secret, were withheld.')
    return pageable(pageOf(templates, args.offset, templates.length), (page) => ({
      summary: describePage(page, 'capture template'),
      data: {templates: page.items},
      content: page.items
        .map(({key, description, type, path, place, template, immediate_finish}) => {
          const target = [path && inline(path), place].filter(Boolean).join(' ')
          return `${inline(key)}: ${description} (${type} in ${target}${immediate_finish ? ', filed at once' : ''}) ${JSON.stringify(template ?? '')}\n`
        })
        .join(''),
    }))
  },
})
