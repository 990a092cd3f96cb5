import {chmodSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {FD, WITHHELD} from '../support/fixtures.js'
import {repository, sandbox, UNPRIVILEGED} from '../support/sandbox.js'

const FILES = [
  '.bashrc',
  '.hid/config',
  'Config.json',
  'app/[id].tsx',
  'cafe\u0301.org',
  'copy (1).txt',
  'notes/a.org',
  'pkg/src/c.ts',
  'src/a.ts',
  'src/config/b.ts',
  'x.ts',
]

describe.each([[FD], ['find']])('with %s', (program) => {
  const find = async (box, args) =>
    (await box.keepOnly(program).data('find_file_by_name', {path: '.', ...args})).files.map(({path}) => path)

  test.each([
    [{pattern: 'config'}, ['Config.json', 'src/config']],
    [{pattern: 'config', type: 'directory'}, ['src/config']],
    [{pattern: 'config', type: 'file', hidden: true}, ['.hid/config', 'Config.json']],
    [{pattern: '*.org'}, ['cafe\u0301.org', 'notes/a.org']],
    [{pattern: 'src/**/*.ts'}, ['pkg/src/c.ts', 'src/a.ts', 'src/config/b.ts']],
    [{pattern: 'src/*.ts', path: 'src'}, ['src/a.ts']],
    [{pattern: './src/*.ts'}, ['src/a.ts']],
    [{pattern: '~/project/*.ts'}, ['x.ts']],
    [{pattern: 'config/b.ts'}, ['src/config/b.ts']],
    [{pattern: '*.{json,tsx}'}, ['Config.json', 'app/[id].tsx']],
    [{pattern: '[cx]*.{json,ts}'}, ['Config.json', 'pkg/src/c.ts', 'x.ts']],
    [{pattern: '{.bashrc,x.ts}'}, ['.bashrc', 'x.ts']],
    [{pattern: '[id].tsx'}, ['app/[id].tsx']],
    [{pattern: '*(1).txt'}, ['copy (1).txt']],
    [{pattern: 'CAF\u00c9'}, ['cafe\u0301.org']],
    [{pattern: '.bashrc'}, ['.bashrc']],
    [{pattern: '--exec'}, []],
  ])('%j finds %j', async (args, expected) => {
    expect(await find(sandbox(Object.fromEntries(FILES.map((path) => [path, '']))), args)).toEqual(expected)
  })

  test('starts at the home folder, and follows no link', async () => {
    const box = sandbox({'../a.org': '', '../../outside/b.org': '', out: {link: '../../outside'}})
    expect(await find(box, {pattern: '*.org', path: null})).toEqual([`${box.home}/a.org`])
    expect(await find(box, {pattern: 'out', type: 'symlink'})).toEqual(['out'])
  })

  test('honours ignore files as git does, unless told not to', async () => {
    const box = repository({
      '.gitignore': 'build/\n*.log\n!keep.log\n/top.x\n',
      'sub/.gitignore': '!b.log\n',
      '.ignore': 'plain.x\n',
    })
    const names = [
      'a.log',
      'build/a.x',
      'global.x',
      'keep.log',
      'local.x',
      'plain.x',
      'sub/b.log',
      'sub/build',
      'sub/top.x',
      'top.x',
    ]
    box.write({
      ...Object.fromEntries(names.map((path) => [path, ''])),
      '.git/info/exclude': 'local.x',
      '../.config/git/ignore': 'global.x',
    })
    expect(await find(box, {pattern: '*', type: 'file'})).toEqual(['keep.log', 'sub/b.log', 'sub/build', 'sub/top.x'])
    expect(await find(box, {pattern: '*', type: 'file', ignored: true})).toEqual(names)
    expect(await find(box, {pattern: '*', path: 'build'})).toEqual(['build/a.x'])
    expect(await find(box, {pattern: 'HEAD', hidden: true, ignored: true})).toEqual([])
  })

  test('a .gitignore outside any repository has no say', async () => {
    expect(await find(sandbox({'.gitignore': 'a', a: ''}), {pattern: 'a'})).toEqual(['a'])
  })

  test('warns of secrets and of a folder that it cannot read', async () => {
    const box = sandbox({'closed/a.x': '', 'a.x': '', 'a.pem': ''}).keepOnly(program, 'setpriv')
    chmodSync(box.path('closed'), 0)
    const {data, warnings} = await box.call('find_file_by_name', {pattern: 'a.', path: '.'}, {through: UNPRIVILEGED})
    expect(data).toEqual({files: [{path: 'a.x', type: 'file'}], total: 1})
    expect(warnings).toEqual([WITHHELD, expect.stringMatching(/closed.*Permission denied/)])
  })
})

test('an empty answer says where else to look', async () => {
  const {summary, warnings} = await sandbox({'a.org': ''}).call('find_file_by_name', {pattern: '\\.org$', path: '.'})
  expect(summary).toContain('hidden and ignored files aside')
  expect(warnings[0]).toContain('not a regular expression')
})

test('a very common name has no total, but still pages in order', async () => {
  const names = Array.from({length: 10_500}, (_, index) => `f${index}`)
  const box = sandbox(Object.fromEntries(names.map((name) => [name, ''])))
  const {data, next} = await box.call('find_file_by_name', {pattern: 'f', path: '.', offset: 100})
  expect(data.files.map(({path}) => path)).toEqual(names.sort().slice(100, 200))
  expect([data.total, next.offset]).toEqual([null, 200])
})

test('without a path, it starts where an absolute pattern does, or at a root if home is none', async () => {
  const box = sandbox({'sub/a.org': '', '../b.org': ''})
  const options = {flags: ['--root', 'sub']}
  expect((await box.data('find_file_by_name', {pattern: '*.org'}, options)).files).toMatchObject([{path: 'sub/a.org'}])
  expect((await box.error('find_file_by_name', {pattern: `${box.outside}/*`})).code).toBe('outside_roots')
})
