import {filter} from '../base/arguments/filters.ts'
import {flag, integer, offset, text} from '../base/arguments/parameters.ts'
import {count, inline, quoteClipped} from '../base/wording.ts'
import {describeChanges, pageChanges} from '../features/git/change-report.ts'
import {resolveComparison} from '../features/git/comparison.ts'
import {exclusionsOf, type FileChange, ignoredInDiff, readDiff} from '../features/git/diff.ts'
import {fileInRepository, repositoryPath} from '../features/git/parameters.ts'
import {explainEmptyResult} from '../features/git/presence.ts'
import {openRepository, pathspec} from '../features/git/repository.ts'
import {explainSubmodules, inspectSubmodules, withSubmodules} from '../features/git/submodules.ts'
import {warnOfStoredForms} from '../features/git/unfiltered-version.ts'
import {listUntracked, summarizeUntracked} from '../features/git/untracked.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'git_diff',
  description:
    'Show a diff, to review work. With no refs it has all that is uncommitted, but only names untracked files.',
  category: 'git',
  tags: ['read', 'git'],
  effect: 'read',
  needsOneOf: ['git'],
  parameters: {
    path: repositoryPath(),
    ref1: text('The older commit, or main...topic for what a branch added'),
    ref2: text('The newer commit (default: the work tree)'),
    file: filter(fileInRepository('Only this file or folder')),
    staged: filter(flag('Only what is staged')),
    stat_only: flag('Only the list of files'),
    context: integer('Lines of context', {default: 3, minimum: 0, cap: 1000}),
    offset: offset(),
    exclude: filter(text('Leave out these: *.lock,dist')),
    encoding: encodingParameter(),
  },
  positionals: ['ref1', 'ref2'],
  examples: [
    {title: 'Show everything uncommitted', argv: []},
    {title: 'List the files that the last commit changed', argv: ['HEAD~1', 'HEAD', '--stat-only']},
    {title: 'Show the staged changes of one file', argv: ['--staged', '--file', 'README.md']},
  ],

  async run(args, context) {
    const choice = await parseEncoding(args.encoding)
    const {repository, file} = await openRepository(args, context)
    const {sides, label, reachesWorkTree} = await resolveComparison(repository, args)
    if (reachesWorkTree) await repository.warnOfBlindSpots(file)
    const exclusions = exclusionsOf(args.exclude)
    const submodules = reachesWorkTree ? await inspectSubmodules(repository, [...pathspec(file), ...exclusions]) : []
    const ignored = await ignoredInDiff(repository, submodules, sides)
    const [diff, untracked, index] = await Promise.all([
      readDiff(repository, sides, file, [...exclusions, ...ignored]),
      reachesWorkTree ? listUntracked(repository, {path: args.path, file}, exclusions) : [],
      reachesWorkTree && !args.ref1 ? readDiff(repository, ['--cached', ...sides], file, exclusions) : undefined,
    ])
    const changed = withConflicts(diff.files, index?.files ?? [])
    const inspected = submodules.filter(({isIgnored}) => !isIgnored)
    const files = [
      ...withSubmodules(changed, inspected, {added: 0, deleted: 0}),
      ...untracked.map((each) => ({...each, added: null, deleted: null})),
    ]
    await warnOfStoredForms(repository, diff.files)
    explainSubmodules(files, context.warn)
    if (file && files.length === 0) await explainEmptyResult(repository, file)

    const undone = stagedOnly(index?.files ?? [], changed)
    if (undone[0]) {
      const which = undone.length === 1 ? inline(undone[0].path) : count(undone.length, 'file')
      context.warn(`The work tree undoes what is staged for ${which}. Set staged to see that.`)
    }
    const summary =
      describeChanges(files, file ? `at ${inline(file.shown)} ${label}` : label) +
      (args.exclude ? `, ${quoteClipped(args.exclude)} aside` : '')
    const patch = args.stat_only || diff.files.length === 0 ? undefined : diff.patch(args.context, choice)
    const folders = args.offset === 0 ? summarizeUntracked(repository, files, context.budget) : undefined
    const data = {repository: repository.show(''), ...folders?.data}
    return pageChanges({summary, data, heading: folders?.text, files, patch}, args.offset, context)
  },
})

function stagedOnly(inIndex: FileChange[], inWorkTree: FileChange[]): FileChange[] {
  const differing = new Set(inWorkTree.flatMap(({path, from}) => [path, from]))
  return inIndex.filter(({path}) => !differing.has(path))
}

/** Only the index knows of a conflict. The work tree may even be the same as HEAD. */
function withConflicts(inWorkTree: FileChange[], inIndex: FileChange[]): FileChange[] {
  const files = new Map(inWorkTree.map((file) => [file.path, file]))
  for (const file of inIndex) {
    if (file.change === 'conflicted') files.set(file.path, {...(files.get(file.path) ?? file), change: 'conflicted'})
  }
  return [...files.values()]
}
