import {choice, flag, integer, offset, path, text} from '../core/arguments/parameters.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {admitPath} from '../core/confine/admit-arguments.ts'
import type {AdmittedPath} from '../core/confine/boundary.ts'
import {isWithin, realPath} from '../core/confine/paths.ts'
import {pageable, tally} from '../core/paging/page.ts'
import {homeFolder} from '../core/settings/folders.ts'
import type {Context} from '../core/tool.ts'
import {echo, inline} from '../core/wording.ts'
import {describeEntry} from '../files/entry.ts'
import {findByName} from '../search/find.ts'
import {namePattern} from '../search/path-pattern.ts'
import {uncovered} from '../search/scope.ts'

export default defineTool({
  name: 'find_file_by_name',
  description: 'Find files and folders by name, ignoring case. To search their text, call search_in_files.',
  category: 'search',
  tags: ['read', 'explore'],
  effect: 'read',
  needsOneOf: ['fd', 'find'],
  parameters: {
    pattern: text('Part of a name (config), a glob (*.org) or a path glob (src/**/*.ts); not a regex', {
      required: true,
    }),
    path: path('The folder to search (default: the home folder; pass . for the project)', {expects: 'folder'}),
    max_results: integer('Most paths to return', {default: 100, minimum: 1, cap: 500}),
    type: choice('Only this kind of entry', ['file', 'directory', 'symlink']),
    hidden: flag('Include names that start with a dot'),
    offset: offset(),
    ignored: flag('Include what .gitignore excludes'),
  },
  examples: [
    {title: 'Find every Org file in the home folder', argv: ['*.org']},
    {title: 'Find the TypeScript sources of this project', argv: ['src/**/*.ts', '--path', '.']},
  ],

  async run(args, context) {
    const folder = args.path ?? defaultFolder(args.pattern, context)
    const pattern = namePattern(args.pattern, folder.real)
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

    const subject = `for ${echo(args.pattern)} in ${inline(folder.shown)}`
    return pageable({...found, items: files}, (page) => ({
      summary: tally(page, 'path', 'paths', subject) + (foundNothing ? uncovered(scope) : ''),
      data: {files: page.items, total: page.total ?? null},
      content: page.items.map(({path, type}) => `${inline(type === 'directory' ? `${path}/` : path)}\n`).join(''),
    }))
  },
})

/** Where an absolute pattern starts, else the home folder, else a root. */
function defaultFolder(pattern: string, {boundary, warn}: Context): AdmittedPath {
  const {roots, workingDirectory} = boundary
  const home = realPath(homeFolder())
  const nearestRoot = roots.find((root) => isWithin(root, workingDirectory)) ?? roots[0] ?? home
  const start = /^~?\/(?:[^*?[{]*\/)?/.exec(pattern)?.[0]
  if (start === undefined && !boundary.contains(home) && roots.length > 1) {
    warn(
      `The home folder is not a root, so one root was searched. The others: ${roots.filter((root) => root !== nearestRoot).join(', ')}.`,
    )
  }
  return admitPath(start ?? (boundary.contains(home) ? home : nearestRoot), {expects: 'folder'}, boundary)
}
