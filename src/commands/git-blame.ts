import {integer, path, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {pageable} from '../base/paging/page.ts'
import {clip, count, inline, lineRange} from '../base/wording.ts'
import {type BlamedLine, type Origin, readBlame} from '../features/git/blame.ts'
import {findBlob, openBlob} from '../features/git/blob.ts'
import {dayOf} from '../features/git/commit.ts'
import {openRepository} from '../features/git/repository.ts'
import {abbreviateHash, resolveCommit} from '../features/git/revisions.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {admitPath} from '../services/access/admit-arguments.ts'
import {isWide} from '../services/text/codec.ts'
import {TextCursor} from '../services/text/cursor.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'
import {openSaved} from '../services/text/file.ts'
import {type Line, numbered} from '../services/text/lines.ts'

const MAX_LINE_WIDTH = 300

interface BlameRun extends Origin {
  start_line: number
  end_line: number
  lines: Line[]
}

export default defineTool({
  name: 'git_blame',
  description:
    'Show which commit last changed each line of a file. To learn why, ask for just those lines, then call git_show.',
  category: 'git',
  tags: ['read', 'git', 'extra'],
  effect: 'read',
  needsOneOf: ['git'],
  parameters: {
    file: path('The file', {required: true, expects: 'anything'}),
    start_line: integer('First line; -1 is the last', {default: 1}),
    max_lines: integer('Most lines', {default: 200, minimum: 1, cap: 2000}),
    ref: text('As of this commit; HASH^ looks behind a change'),
    encoding: encodingParameter(),
  },
  examples: [{title: 'Learn who wrote the first ten lines', argv: ['README.md', '--max-lines', '10']}],

  async run(args, context) {
    const choice = await parseEncoding(args.encoding)
    if (args.ref === undefined) admitPath(args.file.real, {expects: 'file'}, context.boundary)
    const {repository} = await openRepository({file: args.file}, context)
    const file = repository.file(args.file)
    const {ref} = args
    const commit = ref && (await resolveCommit(repository, ref))
    const source =
      commit && ref
        ? await openBlob(repository, file, () => findBlob(repository, commit, ref, file), choice)
        : await openSaved(file, context, choice)
    const {codec} = source.encoding
    if (isWide(codec)) {
      const message = `Git takes ${inline(file.shown)} for binary, as it is in ${codec.name}`
      throw new ToolError('binary_file', message, 'Call git_log with file for its history.', {
        type: codec.name,
        size: source.size,
      })
    }
    if (!commit) await repository.warnOfBlindSpots(file)
    if (repository.layout.isShallow)
      context.warn('This is a shallow clone: its first commit is credited with all older lines.')

    // git quotes the lines, so all are read here first: that refuses a key however late it comes.
    const lineCount = await TextCursor.over(source.chunks(), (cursor) => cursor.countLines())
    const fromEnd = args.start_line < 0 ? lineCount + 1 : 0
    const startLine = Math.max(1, fromEnd + args.start_line)
    const blamed = await readBlame(repository, {file, commit, startLine, lineCount: args.max_lines + 1, codec})
    const width = Math.min(MAX_LINE_WIDTH, Math.ceil(context.budget / 12))
    const rest = blamed.length > args.max_lines ? 'more' : 'none'

    return pageable({items: blamed.slice(0, args.max_lines), offset: 0, rest}, ({items}) => {
      const runs = toRuns(items, width)
      const truncated = items.some(({text}) => text.length > width)
      const commits = new Set(runs.flatMap(({hash}) => hash ?? []))
      const extent = `${lineRange(startLine, items.length)}, from ${count(commits.size, 'commit')}`
      return {
        summary: `${inline(file.shown)}: ${items.length === 0 ? 'empty' : extent}`,
        data: {path: file.shown, runs},
        content: runsView(runs),
        truncated,
        warnings: truncated ? ['Long lines are cut at …; read_file shows them whole.'] : [],
        resume: {start_line: startLine + items.length},
      }
    })
  },
})

function toRuns(lines: BlamedLine[], width: number): BlameRun[] {
  const runs: BlameRun[] = []
  for (const {line, text, origin} of lines) {
    let run = runs.at(-1)
    if (!run || run.hash !== origin.hash) {
      run = {
        ...origin,
        subject: origin.subject && clip(origin.subject, width),
        start_line: line,
        end_line: line,
        lines: [],
      }
      runs.push(run)
    }
    run.end_line = line
    run.lines.push({line, text: clip(text, width)})
  }
  return runs
}

/** A commit is described where it first appears, and after that only named. */
function runsView(runs: BlameRun[]): string {
  const described = new Set<string>()
  const heading = ({hash, date, author, subject}: BlameRun): string => {
    if (hash === null) return 'not committed'
    if (described.has(hash)) return abbreviateHash(hash)
    described.add(hash)
    return `${abbreviateHash(hash)} ${dayOf(date ?? '')} ${author}: ${subject}`
  }
  return runs.map((run) => `${heading(run)}\n${numbered(run.lines)}`).join('')
}
