import {filter} from '../base/arguments/filters.ts'
import {choice, flag, integer, offset, path, text} from '../base/arguments/parameters.ts'
import {describePage, type Page, pageable, pageOf} from '../base/paging/page.ts'
import {entryAt} from '../base/paths.ts'
import {count, inline, quoteClipped} from '../base/wording.ts'
import type {FileCount} from '../features/search/engine.ts'
import {matchView, remarksOn} from '../features/search/match-view.ts'
import {readMatches} from '../features/search/matches.ts'
import {isDocument} from '../features/search/passed-over.ts'
import {toQuery} from '../features/search/query.ts'
import {absoluteIn, describeUncovered} from '../features/search/scope.ts'
import {search} from '../features/search/search.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'search_in_files',
  description:
    'Search the text of files. Case is ignored unless the pattern has a capital. For a broad one, start with mode ' +
    'count.',
  category: 'search',
  tags: ['read', 'explore'],
  effect: 'read',
  needsOneOf: ['ripgrep', 'git'],
  parameters: {
    pattern: text('A ripgrep regex', {required: true}),
    path: path('File or folder', {
      default: '.',
      expects: 'file or folder',
    }),
    glob: filter(text('Only such files: *.ts, src/**, !*.md')),
    max_results: integer('Most results', {default: 50, minimum: 1, cap: 200}),
    mode: choice('Default lines; count is per file', ['lines', 'paths', 'count'], {
      default: 'lines',
    }),
    context: integer('Lines of context', {default: 0, minimum: 0, cap: 20}),
    literal: filter(flag('The pattern is plain text')),
    case_sensitive: filter(flag('Always match case')),
    multiline: flag('Let a match span lines'),
    hidden: flag('Include dot files'),
    offset: offset(),
    ignored: flag('Include git-ignored files'),
    encoding: encodingParameter(),
    documents: flag('Include PDFs, office files, archives'),
  },
  examples: [
    {title: 'Find what is left to do in TypeScript files', argv: ['TODO|FIXME', '--glob', '*.ts']},
    {title: 'Find plain text, with two lines around it', argv: ['greet(', '--literal', '--context', '2']},
    {title: 'Count the matches in each file', argv: ['--input', '{"pattern":"TODO","mode":"count"}']},
  ],

  async run(args, context) {
    const {offset, max_results: limit, mode} = args
    const choice = await parseEncoding(args.encoding)
    const isFile = entryAt(args.path.real)?.isDirectory() !== true
    const documents = isFile ? isDocument(args.path.real) : args.documents
    const found = await search(toQuery(args), {...args, choice, documents}, offset + limit, context)
    const {scope, counts, decoded} = found
    const {totals, passedOver} = counts
    const totalsData = {
      total_matches: totals?.matches ?? null,
      total_files: totals?.files ?? null,
      ...(totals && passedOver.binary > 0 && {binary_files_not_searched: passedOver.binary}),
      ...(totals && passedOver.unreadable > 0 && {unreadable_files: passedOver.unreadable}),
      ...(found.documents?.failureCount && {documents_not_searched: found.documents.failureCount}),
    }
    const subject = `for ${quoteClipped(args.pattern)}`
    const hasMatches = totals?.files !== 0
    const undecoded =
      decoded.unsearchedCount > 0 ? `; ${count(decoded.unsearchedCount, 'file')} could not be decoded` : ''
    const nothing = `no matches ${subject} in ${inline(args.path.shown)}${args.glob ? ` (${quoteClipped(args.glob)})` : ''}${describeUncovered(scope)}${undecoded}`
    const gaps = totals ? passedOver.describe({hasMatches}) : []
    const failureCount = found.documents?.failureCount ?? 0
    if (failureCount > 0) gaps.push(`${count(failureCount, 'document')} could not be searched`)
    const summarize = (shown: string): string => [hasMatches ? shown : nothing, ...gaps].join('; ')
    const advice = passedOver.advice()
    if (advice && !hasMatches) context.warn(advice)
    if (found.documents?.hasBrokenLines && args.pattern.includes(' '))
      context.warn('In a PDF, a phrase may run over the end of a line. To find that too, set multiline and write \\s+.')

    if (mode === 'lines') {
      const matches = await readMatches(found, {offset, limit, contextLines: args.context}, context)
      decoded.warn()
      const spread = totals && totals.files > 1 ? ` in ${totals.files} files` : ''
      return pageable(matches, (page) => ({
        summary: summarize(describePage(page, 'match', 'matches', subject + spread)),
        data: {matches: page.items, ...totalsData},
        content: matchView(page.items),
        warnings: remarksOn(page.items),
      }))
    }

    decoded.warn()
    const all = counts.files.map(({path, count}) => ({path: context.boundary.show(absoluteIn(scope, path)), count}))
    const files: Page<FileCount> = {
      ...pageOf(all, offset, limit, totals?.files),
      ...(!totals && {rest: 'timeout', total: undefined}),
    }
    const holding = totals ? `with ${count(totals.matches, 'match', 'matches')}` : 'with matches'
    return pageable(files, (page) => ({
      summary: summarize(describePage(page, 'file', 'files', `${holding} ${subject}`)),
      data: {files: page.items, ...totalsData},
      content: page.items
        .map(({path, count}) => (mode === 'count' ? `${inline(path)}: ${count}\n` : `${inline(path)}\n`))
        .join(''),
    }))
  },
})
