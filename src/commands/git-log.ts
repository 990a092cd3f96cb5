import {filter} from '../base/arguments/filters.ts'
import {integer, offset, text} from '../base/arguments/parameters.ts'
import {describePage, type Page, pageable, takePage} from '../base/paging/page.ts'
import {localTime, toTheMinute} from '../base/time.ts'
import {BEYOND_ASCII} from '../base/unicode.ts'
import {clip, inline, quoteClipped} from '../base/wording.ts'
import {type Commit, dayOf} from '../features/git/commit.ts'
import {toSeconds} from '../features/git/dates.ts'
import {readLog} from '../features/git/log.ts'
import {fileInRepository, repositoryPath} from '../features/git/parameters.ts'
import {explainEmptyResult} from '../features/git/presence.ts'
import {openRepository, type Repository} from '../features/git/repository.ts'
import {abbreviateHash, headCommit, resolveCommit, resolveRange, splitRange} from '../features/git/revisions.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  name: 'git_log',
  description: 'List commits, newest first. To learn when code came or went, pass changed_text.',
  category: 'git',
  tags: ['read', 'git'],
  effect: 'read',
  needsOneOf: ['git'],
  parameters: {
    path: repositoryPath(),
    n: integer('Most commits', {default: 20, minimum: 1, cap: 50}),
    since: filter(text('On or after: 2024-03-15, 2 weeks ago')),
    until: filter(text('On or before')),
    author: filter(text('Part of a name or email')),
    grep: filter(text('Text or regex in the message')),
    changed_text: filter(text('Exact text that it added or removed')),
    file: filter(fileInRepository('Only this file or folder')),
    ref: text('A commit, or a range: main..topic'),
    offset: offset(),
  },
  positionals: ['ref'],
  examples: [
    {title: 'List the last five commits', argv: ['--n', '5']},
    {title: "Follow a file's history since a date", argv: ['--file', 'README.md', '--since', '2024-01-01']},
    {title: 'Find when some text was added or removed', argv: ['--changed-text', 'greet']},
  ],

  async run(args, context) {
    const [since, until] = await Promise.all([toSeconds(args.since, 'since'), toSeconds(args.until, 'until')])
    const filters = {...args, since, until}
    const {repository, file} = await openRepository(args, context)
    const revisions = await resolveRevisions(repository, args.ref)
    const history = revisions && readLog(repository, {revisions, filters, changedText: args.changed_text, file})
    const found: Page<Commit> = history
      ? await takePage(history, {offset: args.offset, limit: args.n}, context.warn)
      : {items: [], offset: args.offset, rest: 'none', total: 0}
    if (file && found.total === 0) await explainEmptyResult(repository, file, {needsHistory: true})
    if (BEYOND_ASCII.test(args.changed_text ?? ''))
      context.warn('git finds text beyond ASCII only in UTF-8 files. For others, pass a part of it that is ASCII.')
    if (repository.layout.isShallow && found.rest === 'none')
      context.warn('This is a shallow clone: older commits are missing.')

    const subject = [
      args.ref && `in ${quoteClipped(args.ref)}`,
      file && `touching ${inline(file.shown)}`,
      args.author && `by ${quoteClipped(args.author)}`,
      args.grep && `mentioning ${quoteClipped(args.grep)}`,
      args.changed_text && `adding or removing ${quoteClipped(args.changed_text)}`,
      since !== undefined && `since ${clockOf(since)}`,
      until !== undefined && `until ${clockOf(until)}`,
    ]
    const showsCommitDay = args.since !== undefined || args.until !== undefined
    const commits = found.items.map((commit) => ({
      ...commit,
      subject: clip(commit.subject, Math.min(300, context.budget / 8)),
    }))
    return pageable({...found, items: commits}, (page) => ({
      summary: describePage(page, 'commit', 'commits', subject.filter(Boolean).join(' ')),
      data: {repository: repository.show(''), commits: page.items},
      content: page.items.map((commit) => commitLine(commit, showsCommitDay)).join(''),
    }))
  },
})

const clockOf = (seconds: number): string => toTheMinute(localTime(new Date(seconds * 1000)))

async function resolveRevisions(repository: Repository, ref: string | undefined): Promise<string | undefined> {
  if (ref === undefined) return headCommit(repository)
  const range = splitRange(ref)
  if (!range) return resolveCommit(repository, ref)
  const {from, dots, to} = await resolveRange(repository, range)
  return from + dots + to
}

function commitLine({hash, date, committed, author, subject}: Commit, showsCommitDay: boolean): string {
  const commitDay = showsCommitDay && dayOf(committed) !== dayOf(date) ? ` (committed ${dayOf(committed)})` : ''
  return `${abbreviateHash(hash)} ${dayOf(date)}${commitDay} ${author}: ${subject}\n`
}
