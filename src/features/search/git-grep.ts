import {devNull} from 'node:os'
import {inSlices} from '../../base/paging/slices.ts'
import {installCommand, missingProgram} from '../../base/process/programs.ts'
import {runProgram} from '../../base/process/run.ts'
import {gitEnvironment} from '../git/environment.ts'
import {BEYOND_PLAIN_ASCII, type Engine, readCounts, readHits, readPaths} from './engine.ts'
import {createIgnoreTest} from './ignore-files.ts'
import {startsAsBinary} from './passed-over.ts'
import {invalidRegex, type Query} from './query.ts'
import {type Scope, type SearchContext, warnOfUnreadable} from './scope.ts'

const UNREADABLE_FILE = /^error: (?:failed to stat )?'(.*)': /gm

/** Stands in for ripgrep on a machine that lacks it. */
export function gitGrep(
  scope: Scope,
  query: Query,
  context: Pick<SearchContext, 'env' | 'folders' | 'signal' | 'softDeadline' | 'warn'>,
): Engine {
  if (query.multiline) throw missingProgram('ripgrep', 'A multiline search')
  context.warn(
    'ripgrep is missing, so git grep searched: it is slower, reads the pattern as PCRE, takes a BOM for text, and skips ' +
      `UTF-16 files in a folder unless the pattern is beyond ASCII. To install ripgrep: ${installCommand('ripgrep')}`,
  )

  const grep = (
    args: string[],
    pathspecs: string[],
    {signal = context.softDeadline, env = {}, unreadable = [] as string[]} = {},
  ): AsyncIterable<Buffer> =>
    runProgram({
      program: 'git',
      args: ['grep', '--no-index', '--no-color', '--no-textconv', '--null', ...args, '--', ...pathspecs],
      cwd: scope.folder,
      // With no repository and no config, no setting can change the output or run a program.
      env: {
        ...gitEnvironment(context.env),
        GIT_DIR: devNull,
        GIT_CONFIG_GLOBAL: devNull,
        GIT_CONFIG_NOSYSTEM: '1',
        ...env,
      },
      signal,
      succeeded({status, stderr}) {
        if (stderr.startsWith('fatal: -e option'))
          throw invalidRegex(stderr.slice(stderr.lastIndexOf("': ") + 3).trim())
        unreadable.push(...[...stderr.matchAll(UNREADABLE_FILE)].map(([, path = '']) => path))
        if (status < 2) warnOfUnreadable(stderr, context.warn)
        return status < 2
      },
    })

  const matching = [
    '--perl-regexp',
    ...(query.ignoreCase ? ['--ignore-case'] : []),
    '-e',
    `(*ANYCRLF)(*UCP)${query.regex}`,
  ]
  const unhidden = scope.hidden ? [] : [':(exclude,glob)**/.*', ':(exclude,glob)**/.*/**']
  const walking = (clue: string): string[] => [`:(glob,icase)**/*${clue}*`, ...unhidden]
  const literally = (paths: string[]): string[] => paths.map((path) => `:(literal)${path}`)
  const isIgnored = createIgnoreTest(scope, '.rgignore', context.folders, context.warn)
  async function* listHolding(bytes: string, clue: string): AsyncGenerator<string[]> {
    // In the C locale, the pattern is one for bytes.
    const args = ['--files-with-matches', '--text', '--perl-regexp', '-e', bytes]
    const output = grep(args, walking(clue), {env: {LC_ALL: 'C'}})
    for await (const paths of inSlices(readPaths(output), context.softDeadline))
      yield paths.filter((path) => !isIgnored(path))
  }

  return {
    readsMarks: false,
    locateIn() {
      throw missingProgram('ripgrep', 'A search of documents')
    },
    async *countAll(clue, leftOut) {
      const unreadable: string[] = []
      const matched = new Set<string>()
      const output = grep([...matching, '--count', '-I'], walking(clue), {unreadable})
      for await (const counts of inSlices(readCounts(output), context.softDeadline)) {
        for (const {path} of counts) matched.add(path)
        yield counts.filter(({path}) => !isIgnored(path))
      }
      leftOut.passedOver = [...new Set(unreadable)].filter((path) => !isIgnored(path))
      // git judges a file by its start, and has searched one whose first NUL comes later.
      for await (const paths of listHolding('\\x00|^%PDF-', clue)) {
        leftOut.passedOver.push(...paths.filter((path) => !matched.has(path) && startsAsBinary(scope, path)))
      }
    },
    count: (paths) => readCounts(grep([...matching, '--count', '--text'], literally(paths))),
    list: (globs) =>
      readPaths(
        grep(
          ['--files-with-matches', '-e', ''],
          globs.map((glob) => `:(glob,icase)${glob}`),
        ),
      ),
    listBeyondAscii: (clue) => listHolding(BEYOND_PLAIN_ASCII, clue),
    locate: (paths) =>
      readHits(grep([...matching, '--text', '--line-number', '--column'], literally(paths), {signal: context.signal})),
  }
}
