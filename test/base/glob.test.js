import {execFileSync, spawnSync} from 'node:child_process'
import fc from 'fast-check'
import picomatch from 'picomatch'
import {describe, expect, test} from 'vitest'
import {escapeGlob, globRegExp, refuseIfTooComplex, splitGlobs, textGlobSource} from '../../src/base/glob/glob.ts'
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

test('a path fits just where picomatch says so', () => {
  const pathOf = (...pieces) =>
    fc.array(fc.array(fc.constantFrom(...pieces), {minLength: 1, maxLength: 3}), {minLength: 1, maxLength: 3})
  const join = (names) => names.map((name) => name.join('')).join('/')
  const globs = pathOf('a', 'b', '*', '*a*', '**', '?', '[ab]')
    .map(join)
    .filter((glob) => !glob.includes('***') && glob.match(/\[/g)?.[3] === undefined)
  const paths = fc.array(pathOf('a', 'b', 'ab', '[ab]').map(join), {minLength: 20})
  fc.assert(
    fc.property(globs, paths, (glob, names) => {
      const theirs = picomatch.makeRe(glob, {dot: true, fastpaths: false})
      const ours = globRegExp(glob)
      expect(names.filter((name) => ours.test(name))).toEqual(names.filter((name) => theirs.test(name)))
    }),
    {numRuns: 500, seed: 1},
  )
})

// With a plain wildcard for each star, none of these would ever end.
test.each([
  ['stars', `${'*a'.repeat(12)}*b`, 'a'.repeat(60)],
  ['stars in many names', `${'*a*/'.repeat(12)}*b`, `${'a'.repeat(60)}/`.repeat(12)],
  ['stars for folders', `${'**/a/'.repeat(12)}**/b`, 'a/'.repeat(60)],
  ['a run of those', `${'**/'.repeat(30)}b`, 'a/'.repeat(60)],
  ['sets that a name spells out', `${'*[id]x'.repeat(20)}*b`, '[id]x'.repeat(50)],
  ['sets of accented letters', `${'[é]'.repeat(60)}b`, 'é'.repeat(60)],
])('a glob of many %s answers', (_, glob, start) => {
  expect([`${start}a`, `${start}b`].filter((path) => globRegExp(glob).test(path))).toEqual([`${start}b`])
})

test('so does a rule for a command', () => {
  const rule = new RegExp(`^${textGlobSource(`${'* '.repeat(12)}*b`)}$`, 's')
  expect(['a', 'b'].map((end) => rule.test('a/ '.repeat(60) + end))).toEqual([false, true])
})

test.each([
  ['wildcards', ['*{a,b}'.repeat(10)]],
  ['nested braces', [`${'{'.repeat(2000)}a,b${'}'.repeat(2000)}`]],
  ['choices in all', Array(100).fill('day{1..1000}')],
])('globs with too many %s are refused', (_, globs) => {
  expect(() => refuseIfTooComplex(globs)).toThrow('too many wildcards or braces')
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
