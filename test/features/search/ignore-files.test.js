import {spawnSync} from 'node:child_process'
import {expect, test} from 'vitest'
import {foldersOf} from '../../../src/base/folders.ts'
import {createIgnoreTest} from '../../../src/features/search/ignore-files.ts'
import {FD} from '../../support/fixtures.js'
import {repository, whereIs} from '../../support/sandbox.js'

const LISTERS = {
  fd: [whereIs(...FD), '--type=f', '--print0'],
  ripgrep: ['rg', '--no-config', '--files', '--null'],
}

function keptBy(program, box, names, folder) {
  const run = ([command, ...args], input) =>
    spawnSync(command, args, {cwd: box.path(folder), env: box.env, input, encoding: 'utf8'})
      .stdout.split('\0')
      .map((path) => path.replace(/^\.\//, ''))
  if (program !== 'git') return run(LISTERS[program]).filter(Boolean)
  const ignored = run(['git', 'check-ignore', '--no-index', '-z', '--stdin'], names.join('\0'))
  return names.filter((name) => !ignored.includes(name))
}

test.each([
  {title: 'case', rules: '*.LOG', kept: ['a.log'], ignored: ['b.LOG']},
  {title: 'negation', rules: '*.log\n!keep.log', kept: ['x/keep.log'], ignored: ['x/a.log']},
  {title: 'folders', rules: 'build/\n!build/in', kept: ['x/build'], ignored: ['build/in', 'y/build/z/a']},
  {title: 'a file but not a folder', rules: 'a*\n!a*/', kept: ['ab/c'], ignored: ['ac']},
  {title: 'all but some', rules: '*\n!*/\n!*.c', kept: ['x/y/a.c'], ignored: ['x/y/a.h']},
  {title: 'anchors', rules: '/top\nx/mid', kept: ['x/top', 'y/x/mid'], ignored: ['top', 'x/mid']},
  {title: 'stars', rules: 'a/**\n!a/k\n**/b/c\nd/*\n!d/e/', kept: ['a/k', 'd/e/f'], ignored: ['a/j', 'x/b/c', 'd/g/h']},
  {
    title: 'many stars for folders',
    rules: '*.c\n**/a/**/b/**/c*\r\n!/a/**/b/**/x/**/*.c\n!cat\n**/d/**/e/**/f/ \n**/g/**/h/**',
    kept: ['a/b/x/y.c', 'a/b/cat', 'b/a/c', 'd/e/f', 'g/h'],
    ignored: ['y.c', 'x/a/y/b/c/z', 'x/a/b/x/y.c', 'd/x/e/f/y', 'g/x/h/y'],
  },
  {
    title: 'more of them than could be tried in every way',
    rules: `${'**/a/'.repeat(12)}b`,
    kept: [`${'a/'.repeat(60)}c`],
    ignored: [`${'a/'.repeat(60)}b`],
    programs: ['fd', 'ripgrep'],
  },
  {title: 'CRLF and spaces', rules: 'a\r\nb  \r\nc\\ \n', kept: ['c'], ignored: ['a', 'b', 'c ']},
  {title: 'escapes', rules: '#a\n\\#b\n\\!c\n\\[d\\]\n\\*', kept: ['#a', 'd'], ignored: ['#b', '!c', '[d]', '*']},
  {title: 'plain signs', rules: '(a|b)+\nc$', kept: ['a', 'c'], ignored: ['(a|b)+', 'c$']},
  {title: 'sets', rules: '*.[oa]\nx[!0-9]\n[z-a]\n[', kept: ['a.c', 'x1'], ignored: ['a.o', 'xy']},
  {
    title: 'a line break in a name',
    rules: '*.log\n**/x/y\nd/**',
    kept: ['a\nb'],
    ignored: ['a\nb.log', 'c\nd/x/y', 'd/\n'],
  },
  {
    title: 'a nested file that keeps a folder',
    rules: 'build/\n*.log',
    files: {'x/.gitignore': '!build/\n/own'},
    kept: ['x/build/deep/a', 'own', 'x/y/own'],
    ignored: ['build/a', 'x/build/deep/a.log', 'x/own'],
  },
  {title: 'a byte order mark', rules: '\ufeffa\nb', kept: ['c'], ignored: ['a', 'b'], programs: ['git']},
  {title: 'braces', rules: '*.{o,so}', kept: ['a.c'], ignored: ['a.o', 'a.so'], programs: ['fd', 'ripgrep']},
  {
    title: 'a walk that starts in an ignored folder',
    rules: 'build/\n*.log',
    folder: 'build',
    kept: ['x/a'],
    ignored: ['x/a.log'],
    programs: ['fd', 'ripgrep'],
  },
])('$title', ({rules, files, kept, ignored, folder = '.', programs = ['fd', 'ripgrep', 'git']}) => {
  const names = [...kept, ...ignored]
  const box = repository({'.gitignore': rules, ...files})
  box.write(Object.fromEntries(names.map((name) => [`${folder}/${name}`, ''])))
  const isIgnored = createIgnoreTest(
    {folder: box.path(folder), hidden: false, ignored: false},
    '.rgignore',
    foldersOf(box.env),
  )
  expect(names.filter((name) => !isIgnored(name))).toEqual(kept)
  for (const program of programs) expect(keptBy(program, box, names, folder).sort(), program).toEqual(kept.toSorted())
})

test('of a file that is too long, the last lines apply, with a warning', () => {
  const box = repository({'.gitignore': `first\n${'other\n'.repeat(10_000)}last\n`})
  const warnings = []
  const scope = {folder: box.project, hidden: false, ignored: false}
  const isIgnored = createIgnoreTest(scope, '.rgignore', foldersOf(box.env), (warning) => warnings.push(warning))
  expect(['first', 'last'].filter(isIgnored)).toEqual(['last'])
  expect(warnings).toEqual([expect.stringContaining('too long')])
})
