import type {Warn} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import {decodeUtf8, splitRecords} from '../../base/process/records.ts'
import {type Exit, runProgram} from '../../base/process/run.ts'
import {type Engine, type Hit, readCounts, readHits, readPaths} from './engine.ts'
import {invalidRegex, type Query} from './query.ts'
import type {SearchContext} from './scope.ts'
import {type Scope, warnOfUnreadable, withoutDot} from './scope.ts'

const NOT_UTF8 = String.raw`(?-u)(?:^|[\x00-\x7F])[\x80-\xC1\xF5-\xFF]|[\xC2-\xF4](?:[^\x80-\xBF]|$)`

/** A comment of the extended syntax, or a quotation. */
const SWALLOWS_WHAT_FOLLOWS = /\(\?\w*x|\\Q/

/** PCRE2 gives up on a file that is not UTF-8. */
const UNDECODED = /^(?:rg: )?\.\/(.*): PCRE2: error matching: UTF-8.*\n/gm

const MAX_JSON_LENGTH = 16_000_000

export function ripgrep(
  scope: Scope,
  query: Query,
  context: Pick<SearchContext, 'env' | 'signal' | 'softDeadline' | 'warn'>,
): Engine {
  const rg = (args: string[], signal = context.softDeadline, undecoded?: string[]): AsyncIterable<Buffer> =>
    runProgram({
      program: 'ripgrep',
      args: ['--no-config', '--no-ignore-messages', '--color=never', '--null', '--with-filename', ...args],
      cwd: scope.folder,
      env: context.env,
      signal,
      succeeded({status, stderr}) {
        undecoded?.push(...[...stderr.matchAll(UNDECODED)].map(([, path = '']) => path))
        return succeeded({status, stderr: undecoded ? stderr.replace(UNDECODED, '') : stderr}, context.warn)
      },
    })

  const matching = (regex = query.regex): string[] => [
    ...['--engine=auto', '--crlf', query.ignoreCase ? '--ignore-case' : '--case-sensitive'],
    ...(query.multiline ? ['--multiline'] : []),
    `--regexp=${regex}`,
  ]
  const counting = [...matching(), query.multiline ? '--count-matches' : '--count']
  const walking = (clue = ''): string[] => [
    ...(scope.hidden ? ['--hidden'] : []),
    ...(scope.ignored ? ['--no-ignore'] : []),
    // A type narrows the walk as a glob would, but does not override the ignore files.
    ...(clue ? [`--type-add=wanted:*${clue.replace(/[a-z]/gi, eitherCase)}*`, '--type=wanted'] : []),
    ...['--glob=!.git', '.'],
  ]
  const reading = (paths: string[], encoding = 'auto'): string[] => [
    ...['--text', '--no-mmap', `--encoding=${encoding}`],
    ...paths.map((path) => `./${path}`),
  ]

  return {
    decodes: true,
    countAll: (clue, undecoded) => readCounts(rg([...counting, ...walking(clue)], context.softDeadline, undecoded)),
    count: (paths, encoding) => readCounts(rg([...counting, ...reading(paths, encoding)])),
    list: (globs) =>
      readPaths(rg(['--files', ...globs.map((glob) => `--iglob=${glob}`), '--iglob=!.git', ...walking()])),
    listLegacy: (clue) => readPaths(rg(['--files-with-matches', `--regexp=${NOT_UTF8}`, ...walking(clue)])),
    locate(paths, encoding) {
      const inOrder = ['--threads=1', '--line-number', ...reading(paths, encoding)]
      if (query.multiline) return readSpans(rg([...matching(), '--json', ...inOrder], context.signal))
      // With `.*`, a line is one match. Otherwise ripgrep records each, and a long line can have millions.
      const firstOfLine = matching(SWALLOWS_WHAT_FOLLOWS.test(query.regex) ? query.regex : `(?:${query.regex}).*`)
      return readHits(rg([...firstOfLine, '--no-heading', '--column', '--max-columns=1', ...inOrder], context.signal))
    },
  }
}

const eitherCase = (letter: string): string => `[${letter.toLowerCase()}${letter.toUpperCase()}]`

/** Status 1 is "no match". Status 2 is a bad pattern, or a path that could not be read beside others that could. */
function succeeded({status, stderr}: Exit, warn: Warn): boolean {
  if (status < 2 || stderr === '') return true
  if (/^(rg: )?\.[/:]/.test(stderr)) {
    warnOfUnreadable(stderr, warn)
    return true
  }
  if (/regex|PCRE2/.test(stderr)) throw invalidRegex(/^error: (.*)/m.exec(stderr)?.[1] ?? stderr)
  return false
}

type JsonText = {text: string} | {bytes: string}

interface JsonMatch {
  path: JsonText
  lines: JsonText
  line_number: number
  submatches: {start: number; end: number}[]
}

/** Only the JSON output tells where a match of several lines ends. */
async function* readSpans(output: AsyncIterable<Buffer>): AsyncGenerator<Hit[]> {
  for await (const lines of splitRecords(decodeUtf8(output), '\n', MAX_JSON_LENGTH)) {
    yield lines.filter((line) => line.startsWith('{"type":"match"')).flatMap(toHits)
  }
}

function toHits(json: string): Hit[] {
  if (json.length > MAX_JSON_LENGTH) {
    throw new ToolError(
      'too_large',
      'A multiline match is too large',
      'Narrow the pattern, or search without multiline.',
    )
  }
  const match: JsonMatch = JSON.parse(json).data
  const path = withoutDot(bytesOf(match.path).toString())
  const block = bytesOf(match.lines)
  let [line, lineStart] = [match.line_number, 0]
  let lineEnd = block.indexOf('\n')
  const moveTo = (position: number): void => {
    for (; lineEnd !== -1 && lineEnd < position; lineEnd = block.indexOf('\n', lineStart))
      [line, lineStart] = [line + 1, lineEnd + 1]
  }
  return match.submatches.map(({start, end}) => {
    moveTo(start)
    const first = {line, byte: start - lineStart}
    moveTo(end - 1)
    return {path, ...first, lastLine: line}
  })
}

const bytesOf = (data: JsonText): Buffer =>
  'text' in data ? Buffer.from(data.text) : Buffer.from(data.bytes, 'base64')
