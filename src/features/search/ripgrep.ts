import type {Readable} from 'node:stream'
import type {Warn} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import {addToGroup} from '../../base/groups.ts'
import {decodeUtf8, splitRecords} from '../../base/process/records.ts'
import {type Exit, runProgram} from '../../base/process/run.ts'
import {BEYOND_PLAIN_ASCII, type Engine, type Hit, readCounts, readHits, readPaths} from './engine.ts'
import {isNamedPdf} from './passed-over.ts'
import {invalidRegex, type Query} from './query.ts'
import {type Scope, type SearchContext, warnOfUnreadable, withoutDot} from './scope.ts'

/** PCRE2 gives up on a file that is not UTF-8. */
const REFUSED_FILE = /^(?:rg: )?\.\/(.*): PCRE2: error matching: UTF-8.*\n/gm

/** A name at any depth, or all that is in a folder of that name. None of its characters means more within braces. */
const NAME_GLOB = /^\*\*\/((?:[\w .-]|\*(?!\*))+)(\/\*\*)?$/

const MAX_JSON_LENGTH = 16_000_000

const SMALL_CHUNK_BYTES = 8000
const PAUSE_MS = 1

interface RipgrepOptions {
  signal?: AbortSignal
  /** The files that PCRE2 gives up on are added to this, in place of a warning. */
  refused?: string[]
  input?: Readable
}

export function ripgrep(
  scope: Scope,
  query: Query,
  context: Pick<SearchContext, 'env' | 'signal' | 'softDeadline' | 'warn'>,
): Engine {
  const rg = (
    args: string[],
    {signal = context.softDeadline, refused, input}: RipgrepOptions = {},
  ): AsyncIterable<Buffer> =>
    runProgram({
      program: 'ripgrep',
      args: ['--no-config', '--no-ignore-messages', '--color=never', '--null', '--with-filename', ...args],
      cwd: scope.folder,
      env: context.env,
      signal,
      input,
      succeeded({status, stderr}) {
        refused?.push(...[...stderr.matchAll(REFUSED_FILE)].map(([, path = '']) => path))
        return succeeded({status, stderr: refused ? stderr.replace(REFUSED_FILE, '') : stderr}, context.warn)
      },
    })

  const closedRegex = closeOpenEnd(query.regex)
  const matching = (regex = closedRegex): string[] => [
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
  const reading = (paths: string[]): string[] => ['--text', '--no-mmap', ...paths.map((path) => `./${path}`)]
  const locate = (sources: string[], input?: Readable): AsyncIterable<Hit[]> => {
    const run = (args: string[]): AsyncIterable<Buffer> =>
      rg([...args, '--threads=1', '--line-number', ...sources], {signal: context.signal, input})
    if (query.multiline) return readSpans(run([...matching(), '--json']))
    // With `.*`, a line is one match. Otherwise ripgrep records each, and a long line can have millions.
    return readHits(run([...matching(`(?:${closedRegex}).*`), '--no-heading', '--column', '--max-columns=1']))
  }

  return {
    readsMarks: true,
    // ripgrep passes over a binary file in silence, also one in which it has found matches before a late NUL. Such a
    // file is among those that it lists, but not among those that it gives a count for.
    async *countAll(clue, leftOut) {
      const listed = await takeAllUpTo(readPaths(rg(['--files', ...walking(clue)])), leftOut.maxFilesToAccount)
      const {refused} = leftOut
      if (!listed) return yield* readCounts(rg([...counting, ...walking(clue)], {refused}))
      const searched = new Set<string>()
      const output = rg([...counting, '--include-zero', ...walking(clue)], {refused})
      for await (const counts of readCounts(inLargeChunks(output))) {
        for (const {path, count} of counts) if (count > 0 || !isNamedPdf(scope, path)) searched.add(path)
        yield counts.filter(({count}) => count > 0)
      }
      leftOut.passedOver = listed.filter((path) => !searched.has(path))
    },
    count: (paths, refused) => readCounts(rg([...counting, ...reading(paths)], {refused})),
    list: (globs) =>
      readPaths(
        rg(['--files', ...joinNameGlobs(globs).map((glob) => `--iglob=${glob}`), '--iglob=!.git', ...walking()]),
      ),
    // Without a memory map, a disk image that has no line feed would be read into memory as one line.
    listBeyondAscii: (clue) =>
      readPaths(
        rg(['--files-with-matches', '--text', '--mmap', `--regexp=(?-u)${BEYOND_PLAIN_ASCII}`, ...walking(clue)]),
      ),
    locate: (paths) => locate(reading(paths)),
    locateIn: (text) => locate(['--text', '--encoding=none', '-'], text),
  }
}

/** ripgrep tries one glob with many choices faster than many globs, and each search has dozens for the secrets. */
function joinNameGlobs(globs: string[]): string[] {
  const namesByEnding = new Map<string, string[]>()
  const others: string[] = []
  for (const glob of globs) {
    const [, name, ending = ''] = NAME_GLOB.exec(glob) ?? []
    if (name === undefined) others.push(glob)
    else addToGroup(namesByEnding, ending, name)
  }
  return [...others, ...[...namesByEnding].map(([ending, names]) => `**/{${names.join(',')}}${ending}`)]
}

/** Undefined if there are more. */
async function takeAllUpTo(batches: AsyncIterable<string[]>, most: number): Promise<string[] | undefined> {
  const taken: string[] = []
  for await (const paths of batches) {
    for (const path of paths) taken.push(path)
    if (taken.length > most) return undefined
  }
  return taken
}

/**
 * ripgrep writes the count of each file by itself, and to wake this process for each would double the time of a search.
 * So a small chunk is followed by a pause, in which more can gather. It must block, or Node would go on reading.
 */
async function* inLargeChunks(output: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const neverSet = new Int32Array(new SharedArrayBuffer(4))
  for await (const chunk of output) {
    yield chunk
    if (chunk.length < SMALL_CHUNK_BYTES) Atomics.wait(neverSet, 0, 0, PAUSE_MS)
  }
}

/**
 * Newer versions of ripgrep put a pattern in a group, as `locate` does. A quotation or a comment at its end would swallow the
 * closing parenthesis. The line feed ends a comment, and outside one the `(?x)` before it makes it mean nothing.
 */
function closeOpenEnd(regex: string): string {
  const endOfQuotation = /(?<!\\)(\\\\)*\\Q/.test(regex) ? '\\E' : ''
  const endOfComment = /\(\?\w*x/.test(regex) ? '(?x)\n' : ''
  return regex + endOfQuotation + endOfComment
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
  let line = match.line_number
  let lineStart = 0
  let lineEnd = block.indexOf('\n')
  const moveTo = (position: number): void => {
    while (lineEnd !== -1 && lineEnd < position) {
      line++
      lineStart = lineEnd + 1
      lineEnd = block.indexOf('\n', lineStart)
    }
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
