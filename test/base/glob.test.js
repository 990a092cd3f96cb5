import {execFileSync, spawnSync} from 'node:child_process'
import {describe, expect, test} from 'vitest'
import {escapeGlob, globRegExp, splitGlobs} from '../../src/base/glob/glob.ts'
import {portableGlobs, remaindersBelow} from '../../src/base/glob/portable.ts'
import {repository} from '../support/sandbox.js'

/** A glob, the names that it matches, and some that it does not. */
const CASES = [
  ['*.{csv,xls}', ['a.csv', '.b.xls', 'line\nbreak.csv'], ['a.txt', 'deep/a.csv']],
  ['{a,b{1,2}}.txt', ['a.txt', 'b2.txt'], ['b.txt']],
  ['day{8..10}', ['day8', 'day10'], ['day1']],
  [`cost\${a,b}`, ['cost$a'], ['costa']],
  ['log[0-9]', ['log7'], ['logs', 'log-']],
  ['log[!0-9]', ['logs', 'logé'], ['log7']],
  ['log[[:digit:]]', ['log7'], ['logs']],
  ['app/[id]/*.[ch]', ['app/[id]/a.c', 'app/i/a.h'], ['app/id/a.c']],
  ['[...slug]/*', ['[...slug]/a'], ['x/a']],
  ['[user-id]/*', ['[user-id]/a'], ['u/a']],
  ['a\\{b,c\\}\\[1\\]*', ['a{b,c}[1].txt'], ['ab1.txt']],
  ['{one}x{2}*', ['{one}x{2}'], ['onexx', '{one}xx']],
  ['open[{*', ['open[{.txt'], ['open']],
  ['!(a|b)+"c"*', ['!(a|b)+"c"'], ['ac', 'c']],
  ['#a *b ', ['#a b '], ['#a b']],
  ['\\\\\\\\*', ['\\\\a'], ['\\a']],
  ['\\d*', ['do'], ['1']],
  ['caf?', ['cafe', 'café'], ['caf', 'cafes']],
  ['é*', ['é1', 'e\u03012'], ['e3']],
  ['src/**/a', ['src/a', 'src/.x/y/a'], ['src/ba']],
]

describe.each(CASES)('%j', (glob, matching, others) => {
  const names = [...matching, ...others]

  test('matches its names', () => {
    expect(names.filter((name) => globRegExp(glob).test(name))).toEqual(matching)
  })

  test('matches the same in git and in ripgrep', () => {
    const box = repository(Object.fromEntries(names.map((name) => [`top/${name}`, ''])))
    const globs = portableGlobs(glob).map((each) => `top/${each}`)
    const options = {cwd: box.project, env: box.env, encoding: 'utf8'}
    const outputs = [
      execFileSync('git', ['ls-files', '-z', '--', ...globs.map((each) => `:(glob)${each}`)], options),
      spawnSync('rg', ['--files', '--hidden', '--null', ...globs.map((each) => `--glob=${each}`)], options).stdout,
    ]
    for (const output of outputs)
      expect(output.split('\0').filter(Boolean).sort()).toEqual(matching.map((name) => `top/${name}`).sort())
  })
})

test('an escaped name matches itself alone', () => {
  const names = [...new Set(CASES.flatMap(([glob, matching, others]) => [glob, ...matching, ...others]))]
  for (const name of names) expect(names.filter((other) => globRegExp(escapeGlob(name)).test(other))).toEqual([name])
})

test('too many choices are an error, and are never cut short', () => {
  expect(() => globRegExp('{a,b}'.repeat(30))).toThrow('stand for over 2000 patterns')
})

test.each([
  ['*.{lock,map}, dist ,', ['*.{lock,map}', 'dist']],
  ['{a,{b,c},d},e', ['{a,{b,c},d}', 'e']],
  ['[a,b],c\\,d', ['[a,b]', 'c\\,d']],
  ['a{,b', ['a{', 'b']],
])('the list %s splits into %j', (list, globs) => {
  expect(splitGlobs(list)).toEqual(globs)
})

test.each([
  ['/home/me/\\[x\\]/a/*.csv', ['a/*.csv']],
  ['/HOME/*/[[]x]/a', ['a']],
  ['/**/\\[x\\]/a', ['**/\\[x\\]/a', 'a']],
  ['/home/you/a', []],
  ['/home/me', []],
])('below /home/me/[x], %s asks for %j', (glob, remainders) => {
  expect(remaindersBelow('/home/me/[x]', glob)).toEqual(remainders)
})
