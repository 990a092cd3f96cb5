import {filter} from '../base/arguments/filters.ts'
import {choice, flag, integer, offset, path, text} from '../base/arguments/parameters.ts'
import {describePage, pageable} from '../base/paging/page.ts'
import {type AdmittedPath, isWithin, realPath} from '../base/paths.ts'
import {inline, quoteClipped} from '../base/wording.ts'
import {describeEntry} from '../features/files/entry.ts'
import {findByName} from '../features/search/find.ts'
import {namePattern} from '../features/search/path-pattern.ts'
import {describeUncovered} from '../features/search/scope.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import {admitPath} from '../services/access/admit-arguments.ts'

export default defineTool({
  name: 'find_file_by_name',
  description: 'Find files and folders by name. For their text, call search_in_files.',
  category: 'search',
  tags: ['read', 'explore'],
  effect: 'read',
  needsOneOf: ['fd', 'find'],
  parameters: {
    pattern: text('Part of a name, or a glob: *.org, src/**/*.ts', {
      required: true,
    }),
    path: path('Default: the home folder; . is the project', {expects: 'folder'}),
    max_results: integer('Most paths', {default: 100, minimum: 1, cap: 500}),
    type: filter(choice('Only this kind', ['file', 'directory', 'symlink'])),
    hidden: flag('Include dot files'),
    offset: offset(),
    ignored: flag('Include git-ignored files'),
  },
  examples: [
    {title: 'Find every Org file in the home folder', argv: ['*.org']},
    {title: 'Find the TypeScript sources of this project', argv: ['src/**/*.ts', '--path', '.']},
  ],

  async run(args, context) {
    const folder = args.path ?? defaultFolder(args.pattern, context)
    const pattern = namePattern(args.pattern, folder.real, context.folders.home)
    const scope = {folder: folder.real, hidden: args.hidden || pattern.namesHidden, ignored: args.ignored}
    const found = await findByName(
      scope,
      {pattern, type: args.type, offset: args.offset, limit: args.max_results},
      context,
    )
    const files = found.items.map((real) => ({path: context.boundary.show(real), type: describeEntry(real).type}))
    const foundNothing = found.total === 0
    if (foundNothing && /^\^|\$$|\\\.|\||(?<=^|\w)\.[*+]\w/.test(args.pattern)) {
      context.warn('The pattern is not a regular expression. Write a glob, such as *.org or *.{js,ts}.')
    }

    const subject = `for ${quoteClipped(args.pattern)} in ${inline(folder.shown)}`
    return pageable({...found, items: files}, (page) => ({
      summary: describePage(page, 'path', 'paths', subject) + (foundNothing ? describeUncovered(scope) : ''),
      data: {files: page.items, total: page.total ?? null},
      content: page.items.map(({path, type}) => `${inline(type === 'directory' ? `${path}/` : path)}\n`).join(''),
    }))
  },
})

/** Where an absolute pattern starts, else the home folder, else a root. */
function defaultFolder(pattern: string, {boundary, folders, warn}: Context): AdmittedPath {
  const {roots, workingDirectory} = boundary
  const home = realPath(folders.home)
  const nearestRoot = roots.find((root) => isWithin(root, workingDirectory)) ?? roots[0] ?? home
  const start = /^~?\/(?:[^*?[{]*\/)?/.exec(pattern)?.[0]
  if (start === undefined && !boundary.contains(home) && roots.length > 1) {
    warn(
      `The home folder is not a root, so one root was searched. The others: ${roots.filter((root) => root !== nearestRoot).join(', ')}.`,
    )
  }
  return admitPath(start ?? (boundary.contains(home) ? home : nearestRoot), {expects: 'folder'}, boundary)
}
