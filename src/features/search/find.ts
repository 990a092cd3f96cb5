import {FirstSorted} from '../../base/paging/first-sorted.ts'
import {type Page, pageOf, tolerateTimeout} from '../../base/paging/page.ts'
import {inSlices} from '../../base/paging/slices.ts'
import {findProgram, missingProgram} from '../../base/process/programs.ts'
import {decodeUtf8, splitRecords} from '../../base/process/records.ts'
import {type Exit, runProgram} from '../../base/process/run.ts'
import {isReportable} from '../files/entry.ts'
import {createIgnoreTest} from './ignore-files.ts'
import type {PathPattern} from './path-pattern.ts'
import {absoluteIn, isVisibleIn, type Scope, type SearchContext, warnOfUnreadable, withoutDot} from './scope.ts'

const TYPE_LETTERS = {file: 'f', directory: 'd', symlink: 'l'}

/** Checking every further name just to count it would take longer than the walk. */
const COUNTED_UP_TO = 10_000

export interface NameQuery {
  pattern: PathPattern
  type?: keyof typeof TYPE_LETTERS
  offset: number
  limit: number
}

/** Absolute paths, sorted. The walk runs on all cores, in no order, and only the first of its answers are kept. */
export async function findByName(
  scope: Scope,
  query: NameQuery,
  context: Pick<SearchContext, 'boundary' | 'env' | 'folders' | 'softDeadline' | 'warn'>,
): Promise<Page<string>> {
  const program = (['fd', 'find'] as const).find((each) => findProgram(each, context.env))
  if (!program) throw missingProgram('fd')
  const isIgnored =
    program === 'find' ? createIgnoreTest(scope, '.fdignore', context.folders, context.warn) : () => false
  const output = runProgram({
    program,
    args: program === 'fd' ? fdArguments(scope, query) : findArguments(scope, query),
    cwd: scope.folder,
    env: {...context.env, LC_ALL: 'C'},
    signal: context.softDeadline,
    succeeded({status, stderr}: Exit) {
      if (status !== 0 && !stderr.includes('./')) return false
      warnOfUnreadable(stderr, context.warn)
      return true
    },
  })

  const first = new FirstSorted<{path: string}>(query.offset + query.limit)
  let total = 0
  let isTotalExact = true
  const consider = (path: string): void => {
    if (total >= COUNTED_UP_TO && first.isTooLate(path)) isTotalExact = false
    else if (query.pattern.matches(path) && isVisibleIn(scope, path) && !isIgnored(path)) {
      if (!isReportable(absoluteIn(scope, path), context)) return
      first.add({path})
      total++
    }
  }
  const page = (): Page<string> => {
    const paths = first.sorted().map(({path}) => absoluteIn(scope, path))
    return {...pageOf(paths, query.offset, query.limit, total), total: isTotalExact ? total : undefined}
  }
  try {
    for await (const batch of inSlices(splitRecords(decodeUtf8(output), '\0'), context.softDeadline)) {
      for (const found of batch) consider(withoutDot(found.endsWith('/') ? found.slice(0, -1) : found))
    }
    return page()
  } catch (error) {
    tolerateTimeout(error, total > query.offset, context.warn)
    return {...page(), rest: 'timeout', total: undefined}
  }
}

const fdArguments = ({hidden, ignored}: Scope, {pattern, type}: NameQuery): string[] => [
  ...['--print0', '--color=never', '--show-errors', '--no-global-ignore-file', '--fixed-strings', '--ignore-case'],
  ...(hidden ? ['--hidden', '--exclude=.git'] : []),
  ...(ignored ? ['--no-ignore'] : []),
  ...(type ? [`--type=${TYPE_LETTERS[type]}`] : []),
  ...['--', pattern.clue],
]

const findArguments = ({hidden}: Scope, {pattern, type}: NameQuery): string[] => [
  ...['.', '-mindepth', '1', '-name', hidden ? '.git' : '.*', '-prune', '-o'],
  ...(type ? ['-type', TYPE_LETTERS[type]] : []),
  ...['-iname', `*${pattern.clue}*`, '-print0'],
]
