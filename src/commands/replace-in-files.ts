import type {Pageable} from '../base/answer.ts'
import {type ArgumentsOf, content, dryRun, flag, path, text} from '../base/arguments/parameters.ts'
import {count, inline, quoteClipped} from '../base/wording.ts'
import {describeFiles} from '../features/edit/many-files.ts'
import {noMatchAnywhere} from '../features/edit/no-match-anywhere.ts'
import {type ReplacedFile, replaceEverywhere} from '../features/edit/replace-everywhere.ts'
import {countReplacements, reportReplacement} from '../features/edit/replacement-report.ts'
import {literalSubstitution, regexSubstitution, type Substitution} from '../features/edit/substitution.ts'
import {findCandidates} from '../features/search/candidates.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import {boundaryOfReads} from '../services/access/boundary.ts'
import {pathSubject} from '../services/access/rules.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {refuseIfProtected} from '../services/changes/preflight.ts'
import {parseEncoding} from '../services/text/encoding-argument.ts'
import {withoutWarnings} from '../services/text/source.ts'

const parameters = {
  pattern: content('Exact text; case counts', {required: true, needsText: true}),
  replacement: content('May be empty', {required: true}),
  path: path('File or folder', {default: '.', expects: 'file or folder'}),
  glob: text('Only such files: *.ts, src/**, !*.md'),
  regex: flag('Pattern is a regex, by line unless it has \\n; $1 is a group'),
  dry_run: dryRun(),
}

export default defineTool({
  name: 'replace_in_files',
  description: 'Replace every match in many files, all or nothing. Call it for a mechanical change.',
  category: 'files',
  tags: ['edit'],
  effect: 'write',
  needsOneOf: ['ripgrep', 'git'],
  parameters,
  positionals: ['pattern', 'replacement'],
  // A rule that allows the folder must not vouch for every file in it.
  subjects: () => [],
  examples: [
    {title: 'Replace a word in all TypeScript files', argv: ['hello', 'hi', '--glob', '*.ts']},
    {title: 'See what a regular expression would change', argv: ['h(el+o)', 'j$1', '--regex', '--dry-run']},
  ],

  // The search is a read, and holds no lock. Only the change that it leads to is asked about.
  async prepare(args, context) {
    refuseIfProtected(args.path.real, context.boundary)
    const substitution = (args.regex ? regexSubstitution : literalSubstitution)(args.pattern, args.replacement)
    return {
      title: `search ${inline(args.path.shown)} for ${quoteClipped(args.pattern)}`,
      preview: '',
      subjects: [pathSubject(args.path)],
      effect: 'read',
      leadsToChange: true,
      // What may be read but not written stops the call by name.
      run: () => replaceInFiles(args, substitution, {...context, boundary: boundaryOfReads(context)}),
    }
  },
})

async function replaceInFiles(
  args: ArgumentsOf<typeof parameters>,
  substitution: Substitution,
  context: Context,
): Promise<Pageable> {
  const where = {path: args.path, glob: args.glob, choice: await parseEncoding(undefined)}
  const {files: candidates, gaps} = await findCandidates({...substitution, ...where}, context)
  let files: ReplacedFile[] = []
  const change = await context.propose(async () => {
    files = await replaceEverywhere(candidates, substitution, context)
    if (files.length === 0) {
      const place = `in ${inline(args.path.shown)}${args.glob ? ` (${quoteClipped(args.glob)})` : ''}${gaps}`
      const findFiles = async (other: Substitution) =>
        (await findCandidates({...other, ...where}, withoutWarnings(context))).files
      throw await noMatchAnywhere(args, place, findFiles, context)
    }
    const changes = new ChangeSet()
    for (const {before, after} of files) changes.write(before.path.real, before, after)
    const object = `${count(countReplacements(files), 'match', 'matches')} in ${describeFiles(files)}`
    return {verb: ['replace', 'replaced'], object, changes}
  })
  return reportReplacement(change, files, gaps)
}
