import {flag, offset, text} from '../core/arguments/parameters.ts'
import {defineTool} from '../core/command/tool-command.ts'
import {pageable} from '../core/paging/page.ts'
import {toPieces} from '../core/paging/pieces.ts'
import type {Pageable} from '../core/tool.ts'
import {byteSize, clip, inline} from '../core/wording.ts'
import {openBlob} from '../git/blob.ts'
import {describeChanges, pageChanges} from '../git/change-report.ts'
import {readCommit} from '../git/commit.ts'
import {readDiff} from '../git/diff.ts'
import {fileInRepository, repositoryPath} from '../git/parameters.ts'
import {openRepository, type Repository, type RepositoryFile} from '../git/repository.ts'
import {emptyTree, resolveCommit, shortHash} from '../git/revisions.ts'
import {TextCursor} from '../text/cursor.ts'
import {lineFeeds, numbered, splitLines} from '../text/lines.ts'

export default defineTool({
  name: 'git_show',
  description:
    "Show one commit's message, files and patch, or with file, that file as it was. Long output comes in pages: " +
    "follow next. For one file's part of a commit, call git_diff with ref1 REF^, ref2 REF and file.",
  category: 'git',
  tags: ['read', 'git'],
  effect: 'read',
  needsOneOf: ['git'],
  parameters: {
    ref: text('A hash, branch or tag', {required: true}),
    path: repositoryPath(),
    file: fileInRepository('Show the whole of this file at that commit instead'),
    offset: offset(),
    stat_only: flag('Leave out the patch'),
  },
  examples: [
    {title: 'Show the last commit', argv: ['HEAD']},
    {title: 'Show a file as it was before that', argv: ['HEAD~1', '--file', 'README.md']},
  ],

  async run(args, context) {
    const {repository, file} = await openRepository(args, context)
    const hash = await resolveCommit(repository, args.ref)
    if (file) return showFile(repository, {...args, hash, file})

    const {message, ...commit} = await readCommit(repository, hash)
    const [parent, ...merged] = commit.parents
    if (!parent && repository.layout.isShallow)
      context.warn('This is a shallow clone: without its parent, a commit adds every file.')
    const {files, patch} = await readDiff(repository, [parent ?? (await emptyTree(repository)), hash], undefined)
    const where =
      parent && merged.length > 0
        ? `by merging ${merged.map(shortHash).join(' and ')} into ${shortHash(parent)}`
        : 'in it'
    return pageChanges(
      {
        summary: `commit ${shortHash(hash)}: ${describeChanges(files, where)}`,
        data: {repository: repository.show(''), commit: {...commit, subject: clip(commit.subject, 300)}},
        heading: `${commit.author} <${commit.email}> ${commit.date}\n`,
        message,
        files,
        patch: args.stat_only ? undefined : patch(3),
      },
      args.offset,
      context,
    )
  },
})

async function showFile(
  repository: Repository,
  {ref, hash, file, offset}: {ref: string; hash: string; file: RepositoryFile; offset: number},
): Promise<Pageable> {
  const source = await openBlob(repository, hash, ref, file)
  const {text, isWhole, line} = await TextCursor.over(lineFeeds(source), async (cursor) => {
    await cursor.skip(offset)
    return {...(await cursor.peek(repository.context.budget + 2)), line: cursor.line}
  })
  const pieces = toPieces(text, {isWhole, startsPage: true})

  return pageable({items: pieces, offset, rest: isWhole ? 'none' : 'more'}, ({items}) => {
    const content = items.join('')
    const lines = splitLines(content, line)
    const nothing = offset === 0 ? 'empty' : `nothing at offset ${offset}`
    const extent = lines.length > 0 ? `lines ${line}-${lines.at(-1)?.line}` : nothing
    return {
      summary: `${inline(file.shown)} at ${shortHash(hash)}: ${extent} (${source.encoding.name}, ${byteSize(source.size)})`,
      data: {
        path: file.shown,
        commit: hash,
        encoding: source.encoding.name,
        size: source.size,
        start_line: line,
        content,
      },
      content: numbered(lines),
      resume: {offset: offset + content.length},
    }
  })
}
