import type {Dirent} from 'node:fs'
import {filter} from '../base/arguments/filters.ts'
import {flag, integer, offset, path, text} from '../base/arguments/parameters.ts'
import {describePage, pageable, takePage} from '../base/paging/page.ts'
import {toTheMinute} from '../base/time.ts'
import {byteSize, inline, quoteClipped} from '../base/wording.ts'
import {describeEntry, type EntryFacts} from '../features/files/entry.ts'
import {listPaths} from '../features/files/listing.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  name: 'list_directory',
  aliases: ['list-directory-files'],
  description: "List a folder's entries. In a large tree, call find_file_by_name.",
  category: 'files',
  tags: ['read', 'explore'],
  effect: 'read',
  parameters: {
    path: path('The folder', {default: '.', expects: 'folder'}),
    recursive: flag('List subfolders too'),
    filter_extension: filter(text('Only this extension: org')),
    hidden: flag('Include dot files'),
    max_results: integer('Most entries', {default: 200, minimum: 1, cap: 1000}),
    offset: offset(),
    max_depth: integer('Levels to list', {minimum: 1}),
  },
  examples: [
    {title: 'List the working directory', argv: []},
    {title: 'List every Org file below a folder', argv: ['notes', '--recursive', '--filter-extension', 'org']},
  ],

  async run(args, context) {
    const suffixes = args.filter_extension
      ?.toLowerCase()
      .split(/\s*,\s*/)
      .map((extension) => extension.replace(/^\*?\.?/, '.'))
    const includes = (entry: Dirent): boolean =>
      !suffixes || (!entry.isDirectory() && suffixes.some((suffix) => entry.name.toLowerCase().endsWith(suffix)))
    const maxDepth = args.max_depth ?? (args.recursive ? Number.POSITIVE_INFINITY : 1)
    const paths = listPaths(args.path.real, {maxDepth, hidden: args.hidden, includes}, context)
    const found = await takePage(paths, {offset: args.offset, limit: args.max_results}, context.warn)
    const entries = found.items.map((real) => ({
      path: context.boundary.show(real),
      ...describeEntry(real),
    }))

    const subject = `${suffixes ? `ending in ${quoteClipped(suffixes.join(' or '))} ` : ''}in ${inline(args.path.shown)}`
    return pageable({...found, items: entries}, (page) => ({
      summary:
        describePage(page, 'entry', 'entries', subject) +
        (entries.length === 0 && !args.hidden ? ', hidden ones aside' : ''),
      data: {path: args.path.shown, entries: page.items, total: page.total ?? null},
      content: page.items.map(entryLine).join(''),
    }))
  },
})

function entryLine({path, type, size, mode, modified, link_target}: EntryFacts & {path: string}): string {
  if (link_target !== undefined) return `${inline(path)} -> ${inline(link_target)}\n`
  const isFolder = type === 'directory'
  const facts = [size === null ? !isFolder && type : byteSize(size), mode, modified && toTheMinute(modified)]
  return `${inline(isFolder ? `${path}/` : path)} (${facts.filter(Boolean).join(', ')})\n`
}
