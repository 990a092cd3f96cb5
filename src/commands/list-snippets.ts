import {filter} from '../base/arguments/filters.ts'
import {offset, text} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {indented, quoteClipped} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Snippet} from '../services/emacs/shapes.ts'

const PAGE_SIZE = 100

export default defineTool({
  name: 'list_snippets',
  description: "List the user's tempel and yasnippet templates, to write blocks and code as they do.",
  category: 'org',
  tags: ['org', 'emacs', 'extra'],
  effect: 'read',
  parameters: {mode: filter(text('Only those for this major mode, such as org-mode')), offset: offset()},
  examples: [{title: 'List the templates for Org', argv: ['org-mode']}],

  async run(args, context) {
    const mode = args.mode?.replace(/(-mode)?$/, '-mode')
    const {packages, snippets} = await context.bridge.callEmacs('snippets', {mode})
    if (packages.length === 0) context.warn('Neither tempel nor yasnippet is installed.')
    const nameOf = (snippet: Snippet): string => `${snippet.mode} ${snippet.key ?? ''} (${snippet.package})`
    snippets.sort((a, b) => nameOf(a).localeCompare(nameOf(b), 'en'))
    return pageable(pageOf(snippets, args.offset, PAGE_SIZE), (page) => ({
      summary: describePage(page, 'snippet', 'snippets', mode ? `for ${quoteClipped(mode)}` : ''),
      data: {snippets: page.items, total: snippets.length},
      content: page.items
        .map(
          (snippet) =>
            `${nameOf(snippet)}${snippet.description ? `: ${snippet.description}` : ''}\n${indented(snippet.text)}`,
        )
        .join(''),
    }))
  },
})
