import {flag, offset, text} from '../base/arguments/parameters.ts'
import {clip, inline} from '../base/wording.ts'
import {findBlob, openBlob} from '../features/git/blob.ts'
import {describeChanges, pageChanges} from '../features/git/change-report.ts'
import {readCommit} from '../features/git/commit.ts'
import {blobOfSide, findSide} from '../features/git/conflicts.ts'
import {readDiff} from '../features/git/diff.ts'
import {fileInRepository, repositoryPath} from '../features/git/parameters.ts'
import {openRepository} from '../features/git/repository.ts'
import {abbreviateHash, emptyTree, resolveCommit} from '../features/git/revisions.ts'
import {unfilterVersion, warnOfStoredForms} from '../features/git/unfiltered-version.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'
import {pagePassage, passageParameters} from '../services/text/passage-page.ts'

export default defineTool({
  name: 'git_show',
  description: "Show one commit's message and patch, or a file as it was.",
  category: 'git',
  tags: ['read', 'git'],
  effect: 'read',
  needsOneOf: ['git'],
  parameters: {
    ref: text('A commit; in a conflict base, ours or theirs', {required: true}),
    path: repositoryPath(),
    file: fileInRepository('Show this file at ref instead'),
    offset: offset(),
    stat_only: flag('Leave out the patch'),
    ...passageParameters,
    encoding: encodingParameter(),
  },
  examples: [
    {title: 'Show the last commit', argv: ['HEAD']},
    {title: 'Show a file as it was before that', argv: ['HEAD~1', '--file', 'README.md']},
  ],

  async run(args, context) {
    const choice = await parseEncoding(args.encoding)
    const {repository, file} = await openRepository(args, context)
    const conflict = await findSide(repository, file, args.ref)
    const hash = conflict ? '' : await resolveCommit(repository, args.ref)
    if (file) {
      const isTrusted = async () =>
        (await import('../features/git/write/trust.ts')).areFiltersTrusted(repository, context.folders)
      const find = async () => {
        const blob = conflict ? blobOfSide(repository, file, conflict) : findBlob(repository, hash, args.ref, file)
        return unfilterVersion(repository, file, await blob, isTrusted)
      }
      const source = await openBlob(repository, file, find, choice)
      const about = {
        title: `${inline(file.shown)} ${conflict ? `(${conflict.side})` : `at ${abbreviateHash(hash)}`}`,
        data: {path: file.shown, commit: hash || null, side: conflict?.side},
        resume: {offset: undefined},
        takesEncoding: true,
      }
      // In a file, an offset is lines to skip.
      const start_line = args.start_line < 0 ? args.start_line : (args.start_line || 1) + args.offset
      return pagePassage(source, {...args, start_line}, about, context.budget)
    }

    const {message, ...commit} = await readCommit(repository, hash)
    const [parent, ...merged] = commit.parents
    if (!parent && repository.layout.isShallow)
      context.warn('This is a shallow clone: without its parent, a commit adds every file.')
    const {files, patch} = await readDiff(repository, [parent ?? (await emptyTree(repository)), hash], undefined)
    await warnOfStoredForms(repository, files)
    const where =
      parent && merged.length > 0
        ? `by merging ${merged.map(abbreviateHash).join(' and ')} into ${abbreviateHash(parent)}`
        : ''
    return pageChanges(
      {
        summary: `commit ${abbreviateHash(hash)}: ${describeChanges(files, where)}`,
        data: {repository: repository.show(''), commit: {...commit, subject: clip(commit.subject, 300)}},
        heading: `${commit.author} <${commit.email}> ${commit.date}\n`,
        message,
        files,
        patch: args.stat_only ? undefined : patch(3, choice),
      },
      args.offset,
      context,
    )
  },
})
